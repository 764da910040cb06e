<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warplens-session">
    <comment>Warplens session</comment>
    <sub-class-of type="application/json"/>
    <icon name="warplens"/>
    <glob pattern="*.warplens"/>
  </mime-type>
</mime-info>

#include "tests/ui/window_fixture.h"

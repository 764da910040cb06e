// What each plot shows.
#pragma once

#include "app/engine/probe.h"
#include "app/engine/timing_survey.h"
#include "ui/plots/plot.h"

namespace warplens::ui {

PlotContent histogramOf(const DiffStatistics& statistics, bool sampled, bool wholeNumbers);
PlotContent profileOf(const LineProfile& profile, std::optional<Pixel> probed);
PlotContent timingsOf(const TimingSurvey& survey);

} // namespace warplens::ui

// A job's output as an image to write, with as much of the source's meaning as still holds.
#pragma once

#include "app/document/job.h"
#include "app/io/georeference.h"

namespace warplens {

/// For pixels that the job computed. It has no georeference yet.
Image resultImage(const Job& job, const Tensor& pixels);

/// Of a warp's or a resize's whole output. A grid can bend the image in any way, so it has none.
SharedGeoreference resultGeoreference(const Job& job);

} // namespace warplens

#include "gpu/api/gpu_pipeline.h"
#include "gpu/core/error.h"

namespace warplens::api {
namespace {

class NoDevice final : public Device {
public:
    std::string problem() override {
        return "this build has no CUDA: install the CUDA Toolkit, put nvcc on the PATH and build "
               "again";
    }
    bool isAbsent() override { return true; }
    int holding(const void*) override { return kHost; }
    int current() override { fail(); }
    Context enter(int) override { fail(); }
    void leave(Context) noexcept override {}
    std::shared_ptr<std::byte> allocate(Index) override { fail(); }
    void copy(void*, const void*, Index, Stream) override { fail(); }
    void wait(Stream) override { fail(); }
    void run(const TensorView&, const Operation&, const MutableTensorView&, Stream) override {
        fail();
    }
    Verdict diff(const TensorView&, const TensorView&, std::optional<double>, float*,
                 Stream) override {
        fail();
    }

private:
    [[noreturn]] void fail() { throw Error(ErrorKind::Device, problem()); }
};

} // namespace

std::shared_ptr<const LoadedPlan> loadPlan(BatchPlan) {
    throw Error(ErrorKind::Device, gpu().problem());
}

void runOnGpu(const GpuWork&) {
    throw Error(ErrorKind::Device, gpu().problem());
}

bool graphIsCapturing(Stream) {
    return false;
}

Device& gpu() {
    static auto* const kDevice = new NoDevice;
    return *kDevice;
}

} // namespace warplens::api

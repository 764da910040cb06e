// Runs the fused kernels' own code on the host, block by block.
#include "gpu/cuda/fused/samplers.h"
#include "tests/gpu/pipeline_cases.h"

namespace warplens::test {
namespace {

struct HostBlock {
    template <class T>
    struct PerThread {
        std::array<std::array<T, cuda::kLanes>, 8> all;
        T& operator[](cuda::Thread thread) { return all.at(thread.y).at(thread.x); }
    };

    cuda::Extent place;
    cuda::Thread threads;
    cuda::Word* words;

    template <class Work>
    void each(const Work& work) const {
        for (int thread = 0; thread < threads.x * threads.y; ++thread)
            work(cuda::Thread{thread % threads.x, thread / threads.x});
    }
    [[nodiscard]] cuda::Thread size() const { return threads; }
    static void sync() {}
    [[nodiscard]] cuda::Extent index() const { return place; }
    [[nodiscard]] cuda::Word* sharedWords() const { return words; }
};

struct HostLauncher {
    static const void* send(const void* data, std::size_t) { return data; }

    template <class Kernel, bool IsList>
    void operator()(cuda::Extent blocks, const cuda::TileLayout& layout, const Kernel& kernel,
                    std::bool_constant<IsList>) const {
        std::vector<cuda::Word> words(layout.sharedBytes / sizeof(cuda::Word));
        for (unsigned i = 0; i < blocks.x * blocks.y * blocks.z; ++i)
            kernel.template run<IsList>(
                HostBlock{{i % blocks.x, i / blocks.x % blocks.y, i / blocks.x / blocks.y},
                          layout.threads,
                          words.data()});
    }
};

} // namespace

void runFusedOnHost(const cuda::FusedLaunch& launch) {
    HostLauncher launcher;
    cuda::withSampler(launch.jobs.front().prepared->kind,
                      [&]<class Sampler>(std::type_identity<Sampler>) {
                          cuda::launchWithSampler<Sampler>(launch, launcher);
                      });
}

void runPlanBodiesOnHost(const BatchPlan& plan, const Frame& frame,
                         const cuda::ItemMatrices& matrices, const MutableTensorView& output) {
    Frame in = frame;
    Tensor held;
    for (const PlannedPass& pass : plan) {
        const TensorView between = viewAfter(pass, in.pixels, output.shape.batch);
        Tensor next(between.type, between.shape, between.packing());
        const MutableTensorView out = &pass == &plan.back() ? output : next.mutableView();
        in = pass.read ? in.crop(*pass.read) : in;
        if (const FusedPass* fused = pass.fused()) {
            cuda::TableBytes tables;
            const cuda::PreparedPass prepared = cuda::prepare(*fused, kTuringSharedBytes, tables);
            const cuda::FusedJob job{fused, &prepared, tables.data(), in};
            runFusedOnHost({{&job, 1},
                            out,
                            pass.tiles ? &*pass.tiles : nullptr,
                            pass.takesMatrices ? matrices : cuda::ItemMatrices{},
                            2,
                            kTuringSharedBytes});
        } else {
            runPassBodiesOnHost(in.pixels, std::get<Pass>(pass.work), out);
        }
        in = {out};
        held = next;
    }
}

} // namespace warplens::test

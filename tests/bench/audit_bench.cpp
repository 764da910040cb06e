// Times an audit, and the window with a kernel as a side. docs/performance.md has the method.

#include "app/code/project_files.h"
#include "app/explain/explain.h"
#include "app/io/write.h"
#include "gpu/pipeline/text.h"
#include "tests/support/scratch.h"
#include "ui/canvas/image_view.h"
#include "ui/model/code_model.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QElapsedTimer>

namespace warplens::bench {
namespace {

struct Kernel {
    const char* file;
    const char* meant;
    Index channels;
    /// A bug to plant, so that the audit has a cause to find.
    const char* right;
    const char* wrong;
};

constexpr std::array kKernels{
    Kernel{"letterbox_launcher.cu", "yolo 640x640", 3, "(bx + 0.5f) * src_w / box.width - 0.5f",
           "(float)bx * src_w / box.width"},
    Kernel{"affine_pointer.cu",
           "warp 2,0.2,10,-0.2,1.5,90 size=640x640 convention=inverse fill=114", 3, " + 0.5f", ""},
    Kernel{"bicubic_shared.cu", "resize 640x640 like=opencv-cubic", 3, "-0.75f", "-0.5f"},
    Kernel{"bare_warp.cu",
           "warp 2,0.2,10,-0.2,1.5,90 size=640x640 convention=inverse padding=border", 1, "floorf",
           "ceilf"}};

double secondsUntil(const std::function<bool()>& done) {
    QElapsedTimer clock;
    clock.start();
    while (!done())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    return static_cast<double>(clock.nsecsElapsed()) / 1e9;
}

/// The fill or the size changes every 16 ms, as under a mouse.
void dragOnce(Document& document, int step) {
    Stage& first = document.pipeline.front();
    if (auto* warp = first.as<stage::Warp>())
        warp->matrix.m[2] = step;
    else if (auto* letterbox = first.as<stage::Letterbox>())
        letterbox->fill = {static_cast<double>(step % 256)};
    else
        first.as<stage::Resize>()->size.size = Size{625 + step % 31, 640};
}

bool timeKernel(const Kernel& kernel) {
    const test::Scratch folder;
    const std::string right = code::readSource(Path(WARPLENS_KERNELS) / kernel.file);
    std::string wrong = right;
    wrong.replace(wrong.find(kernel.right), std::string_view(kernel.right).size(), kernel.wrong);
    writeImage(folder / "frame.png", explain::makeProbeImage({1920, 1080}, kernel.channels),
               Overwrite::Refuse);

    Backends backends;
    ui::MainWindow window(
        backends,
        {{folder / "frame.png", folder.write("meant.pipeline", kernel.meant)}, {}, false});
    window.resize(1920, 1080);
    window.show();
    ui::Model& model = window.model();
    model.workspace().setShowsEnd(true);
    QTimer heartbeat;
    heartbeat.start(2);
    int pictures = 0;
    SharedImage last;
    QObject::connect(window.findChild<ui::ImageView*>("second"), &ui::ImageView::painted, [&] {
        const auto& shown = model.results().sides[1];
        // Each edit paints the last output again, which does not count.
        const SharedImage& output = model.workspace().shown()->document().sides[1].file.image;
        if (shown && output && shown->revision == model.results().revision)
            pictures += std::exchange(last, output) != output;
    });
    secondsUntil([&] { return model.workspace().hasSource() && window.settled(); });

    model.code().open({folder.write(kernel.file, wrong)});
    const double audit =
        secondsUntil([&] { return model.code().report() || model.code().failure(); });
    if (!model.code().report() || model.code().report()->findings.empty())
        refuse(kernel.file, "its bug was not found");
    secondsUntil([&] { return window.settled(); });

    const SharedImage before = model.workspace().shown()->document().sides[1].file.image;
    folder.write(kernel.file, right);
    double save = secondsUntil(
        [&] { return model.workspace().shown()->document().sides[1].file.image != before; });
    save += secondsUntil([&, seen = pictures] { return pictures > seen; });
    secondsUntil([&] { return window.settled(); });

    constexpr int kEdits = 250;
    int step = 0;
    pictures = 0;
    QTimer mouse;
    QObject::connect(&mouse, &QTimer::timeout, [&] {
        model.workspace().edit("Drag", [&](Document& document) { dragOnce(document, ++step); });
    });
    model.workspace().beginGesture();
    mouse.start(16);
    const double seconds = secondsUntil([&] { return step >= kEdits; });
    const double rate = pictures / seconds;
    std::printf("%-24s %5td %8.2f %8.2f %10.1f  %s\n", kernel.file,
                std::count(right.begin(), right.end(), '\n'), audit, save, rate,
                audit::placeText(model.code().description().value().ranOn).c_str());
    return audit < 10 && save < 3 && rate >= 10;
}

/// The longest audit: a sampler that is wrong in half of its 18 settings.
bool timeSampler() {
    const test::Scratch folder;
    std::string text = code::readSource(Path(WARPLENS_KERNELS) / "sampler_template.cu");
    text.insert(text.find('{', text.rfind("bool alignCorners")) + 1, "alignCorners = true;");
    QElapsedTimer clock;
    clock.start();
    const auto subject =
        audit::makeSubject({.files = {folder.write("sampler.cu", text)}}, {}, false);
    subject->load(ignoreProgress);
    const audit::Report report =
        audit::audit(*subject, {}, audit::bindTo(*subject, {}, ignoreProgress), ignoreProgress);
    const double seconds = static_cast<double>(clock.nsecsElapsed()) / 1e9;
    std::printf("%-24s %5td %8.2f\n", "sampler_template.cu",
                std::count(text.begin(), text.end(), '\n'), seconds);
    return seconds < 10 && report.causes() == std::vector<std::string>{"align-corners"};
}

} // namespace
} // namespace warplens::bench

int main(int argc, char** argv) {
    using namespace warplens;
    try {
        const QApplication application(argc, argv);
        std::printf("%-24s %5s %8s %8s %10s\n", "", "lines", "audit, s", "save, s", "pictures/s");
        const auto met =
            std::count_if(bench::kKernels.begin(), bench::kKernels.end(), bench::timeKernel);
        return bench::timeSampler() && met == std::ssize(bench::kKernels) ? 0 : 1;
    } catch (...) {
        std::fprintf(stderr, "%s\n", currentError().what());
        return 2;
    }
}

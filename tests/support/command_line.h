#pragma once

#include "app/cli/cli.h"
#include "app/document/json_text.h"
#include "app/io/read.h"
#include "app/io/write.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <wordexp.h>

namespace warplens::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Outcome {
    int status;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// Runs in a scratch folder that holds row.png, the 8-bit row 10, 20, 30, 40.
class CommandLine : public testing::Test {
protected:
    void SetUp() override {
        std::filesystem::current_path(folder.path());
        save("row.png", tensorOf(PixelType::U8, {1, 1, 1, 4}, {10, 20, 30, 40}));
    }
    void TearDown() override { std::filesystem::current_path(m_before); }

    /// Splits the words as a shell would.
    static Outcome run(const std::string& line, const Backends::Factory& factory = withoutGpu) {
        wordexp_t words;
        EXPECT_EQ(wordexp(line.c_str(), &words, WRDE_NOCMD), 0) << line;
        const std::vector<std::string> arguments(words.we_wordv, words.we_wordv + words.we_wordc);
        wordfree(&words);
        Backends backends(factory);
        std::ostringstream out;
        std::ostringstream err;
        const int status = runCli(arguments, backends, out, err);
        return {status, out.str(), err.str()};
    }

    static void save(const Path& name, const Tensor& pixels) {
        writeImage(name, Image::of(pixels), Overwrite::Allow);
    }
    static Values load(const Path& name) { return valuesOf(readImage(name).pixels.view()); }

    Scratch folder;

private:
    Path m_before = std::filesystem::current_path();
};

} // namespace warplens::test

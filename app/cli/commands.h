// What each command does, once its arguments have been gathered as text.
#pragma once

#include "app/cli/cli.h"
#include "app/cli/report.h"
#include "app/engine/backends.h"

namespace warplens::cli {

using Text = std::optional<std::string>;

/// An option that was not given is empty; each command reads only its own.
struct Arguments {
    std::vector<std::string> files;
    Text output;
    Text layout;
    Text key;
    Text gridKey;
    Text page;
    Text rawType;
    Text rawShape;
    Text rawPitch;
    Text rawOffset;
    Text scale;
    Text backend;
    Text saveSession;
    Text pipeline;
    Text matrix;
    Text convention;
    Text size;
    Text sourceSize;
    Text mode;
    Text padding;
    Text fill;
    Text arithmetic;
    Text code;
    Text grid;
    Text gridUnits;
    Text tile;
    Text overlap;
    Text order;
    Text tolerance;
    Text heatmap;
    Text like;
    Text crop;
    Text place;
    Text flip;
    Text rounding;
    Text outputLayout;
    Text outputKey;
    Text writeProbe;
    Text meant;
    Text junit;
    Text report;
    Text command;
    Text entry;
    Text source;
    Text feed;
    Text timeLimit;
    Text memoryLimit;
    std::vector<std::string> binds;
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    Text images;
    Text minAreaRatio;
    Text format;
    Text task;
    Text orientation;
    Text tileFormat;
    Text quality;
    Text shard;
    Text validation;
    Text seed;
    Text minScore;
    Text imageId;
    bool skipEmpty = false;
    bool skipBadLabels = false;
    bool merge = false;
    bool noClip = false;
    bool sweep = false;
    bool bgr = false;
    bool ignoreOrientation = false;
    bool paletteIndices = false;
    bool comparesFiles = false;
    bool alignCorners = false;
    bool pad = false;
    bool plan = false;
    bool check = false;
    bool exact = false;
    bool force = false;
    bool json = false;
};

struct Context {
    const Arguments& arguments;
    Backends& backends;
    /// For a person; it goes nowhere with --json.
    std::ostream& out;
    std::ostream& err;
    /// What --json prints.
    Json& report;
    ReportedPlans& plans;
};

/// A Progress that cancels the work after SIGINT or SIGTERM.
void stopIfInterrupted(double);

/// Prints the error, with the option that would help, and returns its exit status.
ExitStatus reportError(const Error& error, std::ostream& err);

ExitStatus devices(const Context& context);
ExitStatus info(const Context& context);
ExitStatus convert(const Context& context);
ExitStatus matrix(const Context& context);
ExitStatus apply(const Context& context);
ExitStatus warp(const Context& context);
ExitStatus sample(const Context& context);
ExitStatus slice(const Context& context);
ExitStatus run(const Context& context);
ExitStatus check(const Context& context);
ExitStatus checkPairs(const Context& context);
ExitStatus diff(const Context& context);
ExitStatus explainMismatch(const Context& context);
ExitStatus auditCode(const Context& context);
ExitStatus sliceDataset(const Context& context);
ExitStatus unmap(const Context& context);

} // namespace warplens::cli

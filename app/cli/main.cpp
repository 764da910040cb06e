#include "app/cli/cli.h"
#include "app/engine/backends.h"

#include <csignal>
#include <iostream>

int main(int argc, char** argv) {
    struct sigaction once {};
    once.sa_handler = warplens::interruptCli;
    // A second signal ends the program at once.
    once.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM})
        sigaction(signal, &once, nullptr);
    // A file size limit is then a write error like any other.
    std::signal(SIGXFSZ, SIG_IGN);

    warplens::Backends backends;
    const int status = warplens::runCli({argv + 1, argv + argc}, backends, std::cout, std::cerr);
    if (const int signal = warplens::cliInterruption())
        std::raise(signal);
    return status;
}

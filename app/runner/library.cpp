#include "app/runner/library.h"

#include <dlfcn.h>
#include <link.h>

#include <stdexcept>

/// The ABI's own way to a library's thread-local block, which it also allocates.
extern "C" void* __tls_get_addr(const std::size_t* moduleAndOffset);

namespace warplens::runner {
namespace {

struct Library {
    void* handle = nullptr;
    std::uintptr_t base = 0;
    std::uintptr_t bytes = 0;
    std::span<std::byte> threadLocals;
} library;

int measureLibrary(dl_phdr_info* object, std::size_t, void*) {
    if (object->dlpi_addr != library.base)
        return 0;
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
        if (segment.p_type == PT_LOAD)
            library.bytes = std::max(library.bytes, segment.p_vaddr + segment.p_memsz);
        if (segment.p_type == PT_TLS) {
            const std::array<std::size_t, 2> start{object->dlpi_tls_modid, 0};
            library.threadLocals = {static_cast<std::byte*>(__tls_get_addr(start.data())),
                                    segment.p_memsz};
        }
    }
    return 1;
}

} // namespace

void loadLibrary(const char* path) {
    // Lazily, so that a function which is defined elsewhere matters only if it is called.
    library.handle = dlopen(path, RTLD_LAZY);
    if (!library.handle)
        throw std::runtime_error(dlerror());
    link_map* map = nullptr;
    dlinfo(library.handle, RTLD_DI_LINKMAP, &map);
    library.base = map->l_addr;
    dl_iterate_phdr(measureLibrary, nullptr);
}

void* findSymbol(const char* name) {
    return dlsym(library.handle, name);
}

void* functionAt(CodeAddress address) {
    return reinterpret_cast<void*>(library.base + address); // NOLINT(performance-no-int-to-ptr)
}

CodeAddress codeAddressOf(const void* address) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - library.base;
    return offset < library.bytes ? offset : 0;
}

std::span<std::byte> staticSharedMemory() {
    return library.threadLocals;
}

} // namespace warplens::runner

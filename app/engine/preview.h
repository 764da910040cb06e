#pragma once

#include "app/engine/results.h"

namespace warplens {

/// The pictures of one request. Each side is computed once, by whichever lane needs it first.
class Preview {
public:
    Preview(PreviewRequest request, Revision revision, Backends& backends)
        : m_request(std::move(request)), m_revision(revision), m_backends(backends) {}

    [[nodiscard]] const PreviewRequest& request() const { return m_request; }
    [[nodiscard]] Revision revision() const { return m_revision; }

    [[nodiscard]] std::shared_ptr<const Picture> source() const;
    std::shared_ptr<const SidePreview> side(int side);
    /// `finished` is this revision's sweep, or null.
    std::shared_ptr<const DiffPreview> diff(const Sweep* finished);
    std::shared_ptr<const VariantPreviews> variants();

private:
    struct Slot {
        std::mutex mutex;
        Piece piece;
        std::shared_ptr<const SidePreview> preview;
    };

    [[nodiscard]] bool wantsMontageOf(const Tensor& values) const;
    [[nodiscard]] Picture pictureOf(const Tensor& values, const Region& region,
                                    const Job& job) const;

    PreviewRequest m_request;
    Revision m_revision;
    Backends& m_backends;
    std::array<Slot, 2> m_slots;
};

} // namespace warplens

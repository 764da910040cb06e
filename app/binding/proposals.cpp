#include "app/binding/proposals.h"

#include "gpu/core/contains.h"

#include <algorithm>

namespace warplens::binding {
namespace {

using Open = Proposal::Open;

void replaceAll(std::string& text, char mark, const std::string& by) {
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
        text.replace(at, 1, by);
}

/// Where just as many whole numbers are left as sizes are missing, they are those in some order.
void proposeMissingSizes(Proposal& proposal) {
    Proposal::Options sizes{"source_width", "source_height", "output_width", "output_height"};
    std::erase_if(sizes, [&](const std::string& size) { return proposal.hasBound(size); });
    Choice choice{.options = {sizes}, .doubt = Doubt::Shape};
    for (const Open& one : proposal.open()) {
        if (one.isScalar() && one.isWhole() && one.slot->number->bytes > 1)
            choice.paths.push_back(one.slot->path);
    }
    if (sizes.size() < 2 || choice.paths.size() != sizes.size())
        return;
    addOtherOrders(choice);
    proposal.add(std::move(choice));
}

/// For what has no name that says anything. Sizes that are still missing are the likeliest.
void proposeForTheRest(Proposal& proposal) {
    const std::string matrix = proposal.task().outline().mapping.value_or(Homography{}).isAffine()
                                   ? "matrix_"
                                   : "homography_";
    proposal.forEachOpen([&](const Open& one) {
        if (one.slot->isBuffer())
            return proposal.add(one,
                                one.slot->holdsFloats()
                                    ? Proposal::Options{matrix + "inverse", matrix + "forward",
                                                        "mean", "std", "scratch", "null"}
                                    : Proposal::Options{"scratch", "null"},
                                Doubt::Anything);
        if (one.slot->holdsFloats())
            return proposal.add(one,
                                {"1", "0", "gain", "fill", "step_x", "step_y", "1/step_x",
                                 "1/step_y", "bias", "divide", "-0.75"},
                                Doubt::Anything);
        if (one.slot->number->bytes == 1)
            return proposal.add(one, {"fill", "0", "1"}, Doubt::Anything);
        Proposal::Options options{"source_width", "source_height", "output_width", "output_height"};
        std::stable_partition(options.begin(), options.end(),
                              [&](const std::string& size) { return !proposal.hasBound(size); });
        const bool lacksSize = !proposal.hasBound(options.front());
        options.insert(
            lacksSize ? options.end() : options.begin(),
            {"0", "1", "channels", "source_pitch", "output_pitch", "fill", "output_pixels"});
        proposal.add(one, options, Doubt::Anything);
    });
}

void proposeLaunch(Proposal& proposal) {
    const std::string flat = "output_pixels*output_items";

    const std::string planes = "output_width,output_height,output_items";
    Choice launch{{setting::kThreads, setting::kBlock},
                  {{planes, "16,16"},
                   {flat, "256"},
                   {flat + "*output_channels", "256"},
                   {planes + "*output_channels", "16,16"},
                   {"output_height,output_width,output_items", "16,16"},
                   {"output_pixels,output_items", "256"},
                   {"output_pixels,output_channels,output_items", "256"},
                   {planes, "32,8"},
                   {planes, "32,32"},
                   {planes, "8,8"},
                   {planes, "256"},
                   {planes + "*output_channels", "16,16,output_channels"},
                   {"1024*output_height,output_items", "1024"}},
                  Doubt::Launch};
    proposal.add(std::move(launch));
}

void proposeHelpers(const Entry& entry, const Task& task, Choices& choices) {
    Choice calls{{setting::kSetup, setting::kCleanup}, {{"none", "none"}}};
    const auto cleanup =
        std::find_if(entry.helpers.begin(), entry.helpers.end(), [](const code::Function& one) {
            return one.parameters.empty() &&
                   Name(one.shortName())
                       .has("destroy free release cleanup deinit shutdown teardown");
        });
    for (const code::Function& helper : entry.helpers) {
        if (!Name(helper.shortName())
                 .has("init initialize initialise setup create alloc allocate prepare"))
            continue;
        calls.options.insert(
            calls.options.end() - 1,
            {helper.name, cleanup == entry.helpers.end() ? "none" : cleanup->name});
        const Slots slots = slotsOf(helper, helper.shortName() + '.');
        Proposal own(slots, task);
        own.forEachOpen([&](const Open& one) {
            // It is room for the largest frame, in pixels or in bytes, or one of its sides.
            if (one.name.endsWithAnyOf("max capacity size bytes pixels") &&
                !one.name.endsWithAnyOf("batch"))
                own.add(
                    one,
                    {one.name.lengthAxis() ? "max(source_width,source_height)" : "source_bytes"},
                    Doubt::None);
        });
        proposeSizes(own);
        proposeValues(own);
        proposeForTheRest(own);
        choices.insert(choices.end(), own.choices().begin(), own.choices().end());
    }
    if (calls.options.size() > 1)
        choices.push_back(calls);
}

} // namespace

Proposal::Proposal(const Slots& slots, const Task& task) : m_slots(slots), m_task(task) {
    for (const Slot& slot : slots.all)
        m_open.push_back({&slot, Name(slot.path)});
}

bool Proposal::hasBound(std::string_view word) const {
    return mentions(bindingOf(m_choices), {word});
}

std::vector<const Slot*> Proposal::pictures() const {
    const Binding binding = bindingOf(m_choices);
    std::vector<const Slot*> found;
    for (const Slot& slot : m_slots.all) {
        if (const std::string value = valueIn(binding, slot.path);
            value == "source" || value == "output")
            found.push_back(&slot);
    }
    return found;
}

void Proposal::add(Choice choice) {
    std::erase_if(m_open, [&](const Open& one) { return contains(choice.paths, one.slot->path); });
    m_choices.push_back(std::move(choice));
}

void Proposal::add(const Open& one, const Options& options, Doubt doubt) {
    Choice choice{{one.slot->path}, {}, doubt};
    for (const std::string& option : options)
        choice.options.push_back({option});
    add(std::move(choice));
}

void Proposal::addWithSameStem(const Open& one, const Options& options, Doubt doubt) {
    Choice choice{{}, std::vector<Options>(options.size()), doubt};
    for (const Open& other : m_open) {
        if (other.name.stem() != one.name.stem() ||
            other.slot->holdsFloats() != one.slot->holdsFloats() ||
            other.slot->count != one.slot->count ||
            other.slot->isBuffer() != one.slot->isBuffer() ||
            other.name.lengthAxis().has_value() != one.name.lengthAxis().has_value())
            continue;
        choice.paths.push_back(other.slot->path);
        const std::optional<int> channel = other.name.channel();
        for (std::size_t i = 0; i < options.size(); ++i) {
            const auto along = [&](Axis axis) {
                std::string value = options[i];
                replaceAll(value, '#', axis == Axis::X ? "x" : "y");
                replaceAll(value, '%', axis == Axis::X ? "width" : "height");
                replaceAll(value, '$', channel ? '[' + std::to_string(*channel) + ']' : "");
                return value;
            };
            const bool isPair = !other.slot->isBuffer() && other.slot->count == 2 &&
                                along(Axis::X) != along(Axis::Y);
            choice.options[i].push_back(isPair ? along(Axis::X) + ',' + along(Axis::Y)
                                               : along(other.name.anyAxis().value_or(Axis::X)));
        }
    }
    add(std::move(choice));
}

void Proposal::forEachOpen(const std::function<void(const Open&)>& rule) {
    for (const Open& one : std::vector(m_open)) {
        if (std::any_of(m_open.begin(), m_open.end(),
                        [&](const Open& other) { return other.slot == one.slot; }))
            rule(one);
    }
}

std::optional<Choices> proposeChoices(const Entry& entry, const Task& task, const Binding& own) {
    Proposal proposal(entry.slots, task);
    if (!proposePictures(proposal, own))
        return std::nullopt;
    // The rules with the most particular names go first: scale_w and pad_h are no sizes.
    proposeOptions(proposal);
    proposeGeometry(proposal);
    proposeValues(proposal);
    proposeSizes(proposal);
    proposeMissingSizes(proposal);
    proposeForTheRest(proposal);
    if (entry.isKernel)
        proposeLaunch(proposal);
    proposeHelpers(entry, task, proposal.choices());
    applyOwnValues(proposal.choices(), own);
    return proposal.choices();
}

} // namespace warplens::binding

#include "app/binding/arguments.h"

#include "app/binding/vocabulary.h"
#include "gpu/core/number_text.h"

#include <cstring>

namespace warplens::binding {
namespace {

using code::Bytes;
using code::Type;
using runner::Place;

template <class T>
void put(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

void putNumber(std::byte* to, const Type& type, double value) {
    if (type.name == "__nv_bfloat16")
        return put(to, Bfloat16(static_cast<float>(value)));
    if (isNarrowFloat(type))
        return put(to, Float16(static_cast<float>(value)));
    if (type.kind == Type::Kind::Float)
        return type.bytes == 4 ? put(to, static_cast<float>(value)) : put(to, value);
    const std::int64_t whole = type.kind == Type::Kind::Bool ? value != 0 : std::llround(value);
    std::memcpy(to, &whole, std::min<std::size_t>(type.bytes, sizeof whole));
}

void addNumbersOf(const Type& type, std::vector<int>& numbers) {
    // No ABI passes a structure with more in registers.
    constexpr std::size_t kMostThatMatter = 40;
    for (Index i = 0; i < type.count && numbers.size() < kMostThatMatter; ++i)
        addNumbersOf(*type.element, numbers);
    for (const code::Member& field : type.fields)
        addNumbersOf(*field.type, numbers);
    if (type.kind != Type::Kind::Array && type.fields.empty() && type.bytes > 0)
        numbers.push_back(
            static_cast<int>(type.kind == Type::Kind::Float ? -type.bytes : type.bytes));
}

runner::PassedType passedTypeOf(const Type& type) {
    if (type.isPassedByAddress)
        return {sizeof(void*), alignof(void*), {sizeof(void*)}};
    runner::PassedType passed{
        type.bytes, type.alignment, {}, type.kind == Type::Kind::Structure, type.isSigned};
    addNumbersOf(type, passed.numbers);
    return passed;
}

} // namespace

const code::Function* Entry::helperNamed(std::string_view name) const {
    const auto found = std::find_if(helpers.begin(), helpers.end(), [&](const code::Function& one) {
        return one.name == name || one.shortName() == name;
    });
    return found == helpers.end() ? nullptr : &*found;
}

class Packer::Call {
public:
    Call(Packer& packer, const Entry& entry, const Binding& binding, const Task& task)
        : m_packer(packer), m_entry(entry), m_binding(binding),
          m_task(task), m_packed{{}, buffersFor(task, entry.slots, binding)},
          m_words(task, m_packed.buffers) {}

    PackedCall run() {
        addHelper(setting::kSetup);
        request().entry = request().calls.size();
        addCall(m_entry.function, m_entry.slots);
        if (m_entry.isKernel)
            request().calls.back().launch = launchShape();
        addHelper(setting::kCleanup);
        if (!m_buffers.contains("output"))
            refuse("binding", "no parameter is bound to output");
        return std::move(m_packed);
    }

private:
    /// A byte of a block.
    struct Spot {
        int block;
        Index offset = 0;
    };

    runner::Request& request() { return m_packed.invocation.request; }

    int addBlock(const runner::Block& block, std::shared_ptr<const Bytes> contents,
                 const std::string& name) {
        request().blocks.push_back(block);
        m_packed.invocation.contents.push_back(std::move(contents));
        m_packed.blockNames.push_back(name);
        return static_cast<int>(request().blocks.size()) - 1;
    }
    int addZeros(Place place, Index bytes, const std::string& name) {
        const auto zeros = std::make_shared<Bytes>(bytes);
        const int block = addBlock({place, bytes}, zeros, name);
        m_writable[block] = zeros->data();
        return block;
    }
    std::byte* bytesAt(Spot spot) { return m_writable.at(spot.block) + spot.offset; }
    void link(Spot from, Spot to) {
        request().links.push_back({from.block, from.offset, to.block, to.offset});
    }

    void addHelper(const char* which) {
        const std::string name = valueIn(m_binding, which);
        if (name.empty() || name == "none")
            return;
        const code::Function* helper = m_entry.helperNamed(name);
        if (!helper)
            refuse(which, "the code has no function ", printable(name), " that takes only numbers");
        addCall(*helper, slotsOf(*helper, helper->shortName() + '.'));
    }

    void addCall(const code::Function& function, const Slots& slots) {
        const Index items = m_packed.buffers.output.shape.batch;
        std::vector<int> blocks;
        for (const Holder& holder : slots.holders) {
            blocks.push_back(addZeros(holder.isTable ? Place::Device : Place::Argument,
                                      holder.bytes * (holder.isTable ? items : 1), "a structure"));
            if (holder.parent)
                link({blocks[*holder.parent], holder.offsetInParent}, {blocks.back()});
        }
        for (const Slot& slot : slots.all) {
            const Holder& holder = slots.holders[slot.holder];
            const std::string value = valueIn(m_binding, slot.path);
            for (Index item = 0; !value.empty() && item < (holder.isTable ? items : 1); ++item)
                fill(slot, value, {blocks[slot.holder], item * holder.bytes + slot.offset}, item);
        }
        runner::Call call{.function = function.address, .result = passedTypeOf(*function.result)};
        // Such a result is returned through memory, as a large structure is.
        if (function.result->isPassedByAddress)
            call.result = {std::max<Index>(function.result->bytes, 64), 8, std::vector<int>(8, 8),
                           true};
        for (std::size_t i = 0; i < slots.arguments.size(); ++i) {
            call.types.push_back(passedTypeOf(*function.parameters[i].type));
            call.arguments.push_back(blocks[slots.arguments[i]]);
        }
        request().calls.push_back(std::move(call));
    }

    void fill(const Slot& slot, const std::string& value, Spot spot, Index item) {
        if (slot.form == Slot::Form::OpenCvMat)
            return fillMat(slot, value, spot);
        if (slot.form == Slot::Form::Numbers) {
            const Vocabulary::Values values =
                m_words.valuesOf(value, *slot.number, item, slot.path);
            for (Index i = 0; i < slot.count && (values.size() == 1 || i < std::ssize(values)); ++i)
                putNumber(bytesAt(spot) + i * slot.number->bytes, *slot.number,
                          values[i % values.size()]);
        } else if (value == "null" || value == "nullptr") {
            return;
        } else if (slot.form == Slot::Form::StdVector) {
            const int block = addList(slot, value, item);
            for (const Index pointer : {0, 1, 2})
                link({spot.block, spot.offset + pointer * Index{sizeof(void*)}},
                     {block, pointer == 0 ? 0 : request().blocks[block].bytes});
        } else if (slot.form == Slot::Form::Pointer) {
            link(spot, targetOf(slot, value, item));
        } else {
            const Index items = m_packed.buffers.output.shape.batch;
            const int table = addZeros(Place::Device, items * Index{sizeof(void*)}, slot.path);
            link(spot, {table});
            for (Index one = 0; one < items; ++one)
                link({table, one * Index{sizeof(void*)}}, targetOf(slot, value, one));
        }
    }

    Spot targetOf(const Slot& slot, const std::string& value, Index item) {
        const auto& [source, output] = m_packed.buffers;
        const bool isSource =
            value == "source" || value == "source_uv" || value == "source_u" || value == "source_v";
        if (!isSource && value != "output" && value != "scratch")
            return {addList(slot, value, item)};
        if (!m_buffers.contains(value))
            m_buffers[value] =
                isSource ? addSourcePlane(value, slot.path)
                : value == "output"
                    ? addBlock({Place::Device, output.bytes(), false, false, true}, nullptr,
                               slot.path)
                    : addBlock({Place::Device, 4 * (source.bytes() + output.bytes()), false},
                               nullptr, slot.path);
        const BufferShape& shape = isSource ? source : output;
        return {m_buffers[value],
                value == "scratch" ? 0 : item % shape.shape.batch * shape.itemBytes()};
    }

    /// Where the code takes a frame's planes apart, each is an allocation of its own.
    int addSourcePlane(const std::string& plane, const std::string& name) {
        const BufferShape& shape = m_packed.buffers.source;
        std::shared_ptr<const Bytes> bytes = m_packer.bytesOf(m_task.source(), shape);
        if (mentions(m_binding, {"source_u", "source_v"})) {
            const Index luma = shape.pitch() * m_task.pictureSize().height;
            if (luma * 3 / 2 != shape.bytes())
                refuse(name, "only a single 4:2:0 frame has planes that lie apart");
            const Index start = plane == "source" ? 0 : plane == "source_v" ? luma * 5 / 4 : luma;
            const Index length = plane == "source"      ? luma
                                 : plane == "source_uv" ? luma / 2
                                                        : luma / 4;
            const Index pitch = plane == "source_uv" && mentions(m_binding, {"chroma_pitch"})
                                    ? chromaPitchOf(shape)
                                    : shape.pitch();
            const auto own = std::make_shared<Bytes>(length * pitch / shape.pitch());
            for (Index done = 0; done < length; done += shape.pitch())
                std::copy_n(bytes->begin() + start + done, std::min(shape.pitch(), length - done),
                            own->begin() + done / shape.pitch() * pitch);
            bytes = own;
        }
        const int block = addBlock({Place::Device, std::ssize(*bytes), true, true}, bytes, name);
        m_packed.sourceBlock = plane == "source" ? block : m_packed.sourceBlock;
        return block;
    }

    int addList(const Slot& slot, const std::string& value, Index item) {
        const Type number = slot.number->kind == Type::Kind::Void
                                ? Type{Type::Kind::Float, "float", 4}
                                : *slot.number;
        const Vocabulary::Values values = m_words.valuesOf(value, number, item, slot.path);
        // The code may read a matrix for each item, or a value for each channel.
        const Shape& shape = m_packed.buffers.output.shape;
        const Index repeats =
            value.starts_with("grid") || value.starts_with("map_") || value.starts_with("tile_")
                ? 1
                : shape.batch * (values.size() == 1 ? shape.channels : 1);
        const Index count = std::ssize(values) * repeats;
        const int block = addZeros(Place::Device, count * number.bytes, slot.path);
        for (Index i = 0; i < count; ++i)
            putNumber(bytesAt({block, i * number.bytes}), number, values[i % values.size()]);
        return block;
    }

    /// A cv::Mat or a cv::cuda::GpuMat over the buffer, which owns nothing.
    void fillMat(const Slot& slot, const std::string& value, Spot spot) {
        constexpr int kMagic = 0x42FF0000;
        constexpr int kContinuous = 1 << 14;
        if (value != "source" && value != "output")
            refuse(slot.path, "one of OpenCV's matrices can only be the source or the output");
        const BufferShape& shape =
            value == "source" ? m_packed.buffers.source : m_packed.buffers.output;
        const Spot data = targetOf(slot, value, 0);
        const int depth = shape.type == PixelType::U8    ? 0
                          : shape.type == PixelType::I8  ? 1
                          : shape.type == PixelType::U16 ? 2
                          : shape.type == PixelType::F32 ? 5
                                                         : 7;
        const auto channels = static_cast<int>(shape.shape.channels);
        const int flags = kMagic | (shape.rowPixels == shape.shape.width ? kContinuous : 0) |
                          (channels - 1) << 3 | depth;
        Spot rows = spot;
        for (const code::Member& field : slot.type->fields) {
            const Spot at{spot.block, spot.offset + field.offset};
            const std::map<std::string, Index> numbers{{"flags", flags},
                                                       {"dims", 2},
                                                       {"rows", shape.shape.height},
                                                       {"cols", shape.shape.width},
                                                       {"step", shape.pitch()}};
            rows = field.name == "rows" ? at : rows;
            if (field.name == "step" && field.type->fields.size() == 2) {
                const Spot steps{at.block, at.offset + field.type->fields[1].offset};
                link(at, steps);
                put(bytesAt(steps), std::array<std::int64_t, 2>{
                                        shape.pitch(), channels * bytesPerValue(shape.type)});
            } else if (numbers.contains(field.name)) {
                putNumber(bytesAt(at), *field.type, static_cast<double>(numbers.at(field.name)));
            } else if (field.name == "size") {
                link(at, rows);
            } else if (field.name.starts_with("data")) {
                const bool isEnd = field.name == "dataend" || field.name == "datalimit";
                link(at, {data.block, isEnd ? shape.itemBytes() : 0});
            }
        }
    }

    [[nodiscard]] std::vector<unsigned> launchShape() const {
        const auto triple = [&](const char* which) {
            Vocabulary::Values values = m_words.valuesOf(valueIn(m_binding, which), {}, 0, which);
            values.resize(3, 1);
            if (!std::all_of(values.begin(), values.end(),
                             [](double one) { return one >= 1 && one < 1e12; }))
                refuse(which, "it takes up to three numbers, each of 1 or more");
            return values;
        };
        const Vocabulary::Values threads = triple(setting::kThreads);
        const Vocabulary::Values block = triple(setting::kBlock);
        std::vector<unsigned> shape(6);
        for (int axis = 0; axis < 3; ++axis) {
            shape[axis] =
                static_cast<unsigned>(std::min(std::ceil(threads[axis] / block[axis]), 4e9));
            shape[axis + 3] = static_cast<unsigned>(std::min(block[axis], 4e9));
        }
        return shape;
    }

    Packer& m_packer;
    const Entry& m_entry;
    const Binding& m_binding;
    const Task& m_task;
    PackedCall m_packed;
    Vocabulary m_words;
    std::map<int, std::byte*> m_writable;
    std::map<std::string, int> m_buffers;
};

std::shared_ptr<const Bytes> Packer::bytesOf(const SharedImage& source, const BufferShape& shape) {
    if (source != m_source || shape != m_shape) {
        m_bytes = std::make_shared<const Bytes>(packSource(*source, shape, m_feedsBgr));
        m_source = source;
        m_shape = shape;
    }
    return m_bytes;
}

PackedCall Packer::pack(const Entry& entry, const Binding& binding, const Task& task) {
    return Call(*this, entry, binding, task).run();
}

} // namespace warplens::binding

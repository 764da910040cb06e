// Changes the values of a pixel with more channels than a fused kernel takes. Compiles for the host
// too.
#pragma once

#include "gpu/cuda/colour/value_rules.h"
#include "gpu/cuda/general/general_launch.h"

namespace warplens::cuda {

struct ValueBody {
    TensorView source;
    MutableTensorView output;
    const ChannelRule* rules;
    ChannelMix mix;
    Finish finish;
    GreyWeights grey;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const auto read = [&](Index channel) {
            return loadValue(source, source.offset(item, channel, row, column));
        };
        for (Index channel = 0; channel < output.shape.channels; ++channel) {
            const ChannelRule rule = rules[channel];
            const float value = mixedValue(mix, grey, isInteger(source.type), source.shape.channels,
                                           rule.from, read);
            storeValue(output, output.offset(item, channel, row, column),
                       changedValue(rule, finish, value));
        }
    }
};

/// `rules` are the change's own, in the memory that the kernel reads.
template <class Launcher>
void launchValues(const TensorView& source, const ValueChange& change, const ChannelRule* rules,
                  const MutableTensorView& output, const Launcher& launch) {
    launch(generalLaunchShape(output.shape),
           ValueBody{source, output, rules, change.mix, change.finish, change.grey});
}

} // namespace warplens::cuda

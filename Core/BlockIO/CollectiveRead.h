#pragma once

#include "Core/BlockIO/CollectivePlan.h"
#include "Core/BlockIO/SourceReader.h"

namespace sluice {

/// Collective: fills every rank's targets in two phases. Aggregators read long runs, and send each
/// rank the stored numbers that it wants, which it decodes. Points that no slice covers become NaN.
///
/// `whenRead` is called once this rank has made its last fetch. Throws the same Error on all ranks.
void ReadCollectively(
    const Communicator& ranks, SourceReader& source, const std::vector<Request>& requests,
    const CollectivePlan& plan, const std::function<void()>& whenRead = [] {});

/// The same, with the planning.
void ReadCollectively(const Communicator& ranks, SourceReader& source,
                      const std::vector<Request>& requests, Index stripeBytes = 0);

} // namespace sluice

#include "Core/Base/Error.h"
#include "Core/BlockIO/BlockList.h"
#include "Core/BlockIO/CollectiveRead.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Catalog/Scan.h"
#include "Core/Formats/Formats.h"
#include "Core/Parallel/Resources.h"

namespace sluice {

struct BlockReader::State {
  Communicator Ranks;
  BlockOptions Options;
  std::vector<BlockList::Item> Added;
};

BlockReader::BlockReader(MPI_Comm comm, BlockOptions options)
    : Self(std::make_unique<State>(State{Communicator(comm), options, {}})) {}

BlockReader::~BlockReader() = default;

void BlockReader::AddBlock(const BlockPlace& place, NumberType type, bool decoded, void* values) {
  Self->Added.push_back({place, type, decoded, values});
}

std::map<std::string, double> BlockReader::Read() {
  const Communicator& ranks = Self->Ranks;
  const auto bufferBytes = static_cast<Index>(Self->Options.BufferBytes);
  BlockList blocks(ranks, std::exchange(Self->Added, {}));
  std::map<std::string, HeaderRef> files;
  for (const HeaderRef& file : ScanFiles(blocks.Files(), ranks))
    files[file->Name] = file;
  const std::vector<Request> requests = blocks.MakeRequests(ranks, files);
  std::optional<IoPool> threads;
  ranks.RunCollectively([&] {
    for (const Request& request : requests)
      if (const Slice& slice = request.Slices[0]; ChunkBufferBytes(slice) > bufferBytes)
        throw BudgetError(slice.File->Name, ": one chunk of ", slice.Source->Name, " needs ",
                          ChunkBufferBytes(slice), " bytes. Raise BufferBytes to that.");
    threads.emplace(IoThreadsPerRank());
  });
  Report report;
  MemoryTier nothing(0);
  SourceReader source(bufferBytes, nothing, *threads, report);
  ReadCollectively(ranks, source, requests, Self->Options.StripeBytes);
  return report.TakeFigures();
}

Sizes BlockReader::ShapeOf(const std::string& file, const std::string& variable) {
  return FindVariable(ScanFile(file), variable).Shape;
}

} // namespace sluice

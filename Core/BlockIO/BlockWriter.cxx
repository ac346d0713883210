#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/BlockIO/BlockList.h"
#include "Core/BlockIO/CollectiveWrite.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"

#include <filesystem>

#include <list>

namespace sluice {

template <typename Archive>
void serialize(Archive& archive, VariableDefinition& x) {
  archive(x.Name, x.Type, x.Shape, x.Dimensions, x.Texts, x.Numbers);
}

namespace {

using FileDefinitions = std::map<std::string, std::vector<VariableDefinition>>;

/// Collective.
FileDefinitions GatherDefinitions(const Communicator& ranks, const FileDefinitions& mine) {
  const auto add = [](FileDefinitions& all, const FileDefinitions& theirs) {
    for (const auto& [file, variables] : theirs)
      for (const VariableDefinition& variable : variables) {
        std::vector<VariableDefinition>& known = all[file];
        const auto same = FindIf(
            known, [&](const VariableDefinition& each) { return each.Name == variable.Name; });
        if (same == known.end())
          known.push_back(variable);
        else if (ToBytes(*same) != ToBytes(variable))
          throw InputError(file, ": ", variable.Name,
                           " is defined twice, in different ways. Make the definitions agree.");
      }
  };
  FileDefinitions all;
  ranks.RunCollectively([&] { add(all, mine); });
  AllReduceValue(ranks, all, add);
  return all;
}

} // namespace

struct BlockWriter::State {
  Communicator Ranks;
  BlockOptions Options;
  FileDefinitions Defined;
  std::vector<BlockList::Item> Added;
};

BlockWriter::BlockWriter(MPI_Comm comm, BlockOptions options)
    : Self(std::make_unique<State>(State{Communicator(comm), options, {}, {}})) {}

BlockWriter::~BlockWriter() = default;

void BlockWriter::Define(const std::string& file, VariableDefinition variable) {
  Self->Defined[(std::filesystem::current_path() / file).lexically_normal()].push_back(
      std::move(variable));
}

void BlockWriter::AddBlock(const BlockPlace& place, NumberType type, const void* values) {
  // Targets are only read when they are written.
  Self->Added.push_back({place, type, false, const_cast<void*>(values)});
}

void BlockWriter::Write() {
  const Communicator& ranks = Self->Ranks;
  BlockList blocks(ranks, std::exchange(Self->Added, {}));
  const FileDefinitions definitions = GatherDefinitions(ranks, std::exchange(Self->Defined, {}));
  std::list<DraftFile> drafts;
  std::vector<FileHeader> headers;
  std::optional<IoPool> threads;
  ranks.RunCollectively([&] {
    int number = 0;
    for (const auto& [name, variables] : definitions)
      if (number++ % ranks.Size() == ranks.Rank())
        headers.push_back(CreateFile(name, drafts.emplace_back(name).Path(), variables));
    threads.emplace(IoThreadsPerRank());
  });
  std::map<std::string, HeaderRef> files;
  for (const std::vector<FileHeader>& theirs : AllGatherValues(ranks, headers))
    for (const FileHeader& header : theirs)
      files[header.Name] = std::make_shared<FileHeader>(header);
  for (const auto& each : files)
    blocks.RequestWhole(each.second);
  const std::vector<Request> requests = blocks.MakeRequests(ranks, files);
  SyncCollectively(ranks, *threads,
                   WriteCollectively(ranks, *threads, requests,
                                     static_cast<Index>(Self->Options.BufferBytes),
                                     Self->Options.StripeBytes));
  ranks.RunCollectively([&] {
    for (DraftFile& draft : drafts)
      draft.Commit();
  });
}

} // namespace sluice

#pragma once

#include "Core/Formats/FileHeader.h"

#include <iterator>
#include <list>
#include <mutex>

namespace sluice {

/// The headers of many files. Those of a series differ in little but their names, times and
/// offsets, so each is kept as its difference from one model, and is expanded when it is asked for.
/// Copies share their headers. Threads may ask for them at once.
class HeaderList {
public:
  struct Iterator {
    // As the standard algorithms need them.
    using iterator_category = std::input_iterator_tag;
    using value_type = HeaderRef;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = HeaderRef;

    HeaderRef operator*() const { return (*List)[Number]; }
    Iterator& operator++() { return *this = {List, Number + 1}; }
    bool operator==(const Iterator& other) const { return Number == other.Number; }
    bool operator!=(const Iterator& other) const { return Number != other.Number; }

    const HeaderList* List;
    std::size_t Number;
  };

  HeaderList() = default;
  explicit HeaderList(const FileHeader& only) { Add(only); }

  void Add(const FileHeader& header);
  void Append(const HeaderList& later);

  /// It is the same object for as long as somebody holds it, and may be gone after that.
  HeaderRef operator[](std::size_t number) const;
  std::size_t size() const { return Own->Entries.size(); }
  bool empty() const { return size() == 0; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  SLUICE_SERIALIZE(Own->Models, Own->Entries, Own->Differences);

private:
  /// The bytes of the first header that has a certain list of variables.
  struct Model {
    std::uint64_t Kind;
    std::string Bytes;
    SLUICE_SERIALIZE(Kind, Bytes);
  };
  struct Entry {
    std::size_t Model;
    /// Of its difference, and of its own bytes.
    std::size_t End;
    std::size_t Size;
    SLUICE_SERIALIZE(Model, End, Size);
  };
  struct Contents {
    std::vector<Model> Models;
    std::vector<Entry> Entries;
    std::string Differences;

    std::mutex Lock;
    std::map<std::size_t, std::weak_ptr<const FileHeader>> Expanded;
    /// The last that were expanded, which are likely to be wanted again; and their bytes.
    std::list<HeaderRef> Recent;
    std::size_t RecentBytes = 0;
    std::size_t SweepAt = 0;
  };

  void AddBytes(std::uint64_t kind, const std::string& bytes);
  std::string BytesOf(std::size_t number) const;

  std::shared_ptr<Contents> Own = std::make_shared<Contents>();
};

} // namespace sluice

#pragma once

#include "Core/Base/File.h"
#include "InSitu/Data/Scene.h"
#include "InSitu/Output/Series.h"

namespace sluice::insitu {

/// A CSV file to which each step appends its rows, all or none.
class CsvLog : public Series {
public:
  /// `columns` start with the step and the time.
  CsvLog(std::string path, std::string columns)
      : Path(std::move(path)), Heading(std::move(columns)) {}

  /// Collective. `rows` lack those two columns. Throws the same IoError on all ranks.
  void Add(const Scene& scene, const std::vector<std::string>& rows);

  void RequireOurs() const override;
  History Earlier() const override;
  void Finish(const Communicator& ranks) override;

private:
  /// Calls `take` with each whole row of the file, and its step. Throws IoError.
  void ForEachRow(const std::function<void(const std::string&, Index)>& take) const;
  /// Replaces the stale rows with `text`.
  void Reopen(const std::string& text);

  const std::string Path;
  const std::string Heading;
  File Table;
  Index End = 0;
};

} // namespace sluice::insitu

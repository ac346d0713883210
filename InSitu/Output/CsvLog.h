#pragma once

#include "Core/Base/File.h"
#include "InSitu/Data/Scene.h"

namespace sluice::insitu {

/// A table that grows by whole steps. If the file is there with the same columns, as after a
/// restart, its rows of earlier steps stay.
class CsvLog {
public:
  /// `columns` start with the step and the time.
  CsvLog(std::string path, const std::string& columns)
      : Path(std::move(path)), Heading(columns + "\n") {}

  /// Collective. `rows` lack those two columns. Throws the same IoError on all ranks.
  void Add(const Scene& scene, const std::vector<std::string>& rows);

private:
  void Open(Index step);

  const std::string Path;
  const std::string Heading;
  File Table;
  Index End = 0;
};

} // namespace sluice::insitu

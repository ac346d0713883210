#pragma once

#include "Core/Formats/Pieces/StoredPiece.h"
#include "Core/Formats/Pieces/Xml.h"

namespace sluice {

/// The elements of an XDMF file, with its references and includes followed, and the numbers that
/// its DataItems stand for. Methods throw InputError or IoError.
class XdmfItems {
public:
  /// The files that it comes to are noted in `header`.
  explicit XdmfItems(FileHeader& header) : Header(header) {}

  XmlElement RootOf(const std::string& path);
  std::vector<XmlElement> Children(const XmlElement& parent, const std::string& name);
  XmlElement Child(const XmlElement& parent, const std::string& name, std::size_t place = 0);
  /// The sizes in an attribute.
  Indices SizesIn(const XmlElement& element, const char* name) const;

  FlatArray ArrayOf(const XmlElement& item, int depth = 0);
  /// For `tuples` points or cells. None if it is a function other than JOIN.
  std::vector<ArrayPart> ComponentsOf(const XmlElement& item, Index tuples,
                                      const std::string& name);
  std::vector<double> NumbersOf(const XmlElement& item, Index least, int depth = 0);
  /// The HDF5 dataset that an array is from, or null.
  const Variable* DatasetOf(const FlatArray& array) const;

  [[noreturn]] void Refuse(const std::string& cause) const;

private:
  std::vector<XmlElement> Follow(const XmlElement& element, int depth);
  FlatArray FromHdf5(const XmlElement& item);
  FlatArray FromRawFile(const XmlElement& item, FlatArray array);
  FlatArray SlabOf(const XmlElement& item, int depth);

  FileHeader& Header;
  std::map<std::string, XmlDocument> Documents;
  std::map<std::pair<std::string, std::string>, std::vector<XmlElement>> Found;
  std::map<std::string, std::map<std::string, Variable>> Datasets;
  Index Visits = 0;
};

} // namespace sluice

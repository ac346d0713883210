#pragma once

#include <memory>
#include <string>
#include <vector>

struct _xmlDoc;  // NOLINT(bugprone-reserved-identifier): libxml2's.
struct _xmlNode; // NOLINT(bugprone-reserved-identifier)

namespace sluice {

/// An element of an XmlDocument, which must outlive it.
class XmlElement {
public:
  explicit XmlElement(_xmlNode* node) : Node(node) {}

  std::string Name() const;
  /// Trimmed; `otherwise` if it has none of that name.
  std::string Attribute(const char* name, const std::string& otherwise = "") const;
  /// Its own text, without that of its children.
  std::string Content() const;
  /// All, or those of a name.
  std::vector<XmlElement> Children(const std::string& name = "") const;
  /// Those of its document that an XPath, or with `isPointer` an XPointer, finds.
  std::vector<XmlElement> Find(const std::string& expression, bool isPointer) const;
  /// Of its document.
  const std::string& Path() const;

private:
  _xmlNode* Node;
};

/// It loads nothing that the text names.
class XmlDocument {
public:
  /// Throws InputError that names `path`.
  XmlDocument(const std::string& text, std::string path);
  XmlDocument(const XmlDocument&) = delete;

  XmlElement Root() const;

private:
  std::string Path;
  std::unique_ptr<_xmlDoc, void (*)(_xmlDoc*)> Tree;
};

/// The numbers of a text, with blanks between them. Throws InputError that names `path`.
std::vector<double> NumbersIn(std::string_view text, const std::string& path);

/// The file that one at `from` names. It is never a URL.
std::string PathBeside(const std::string& from, std::string name);

} // namespace sluice

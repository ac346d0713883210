#include "Core/Formats/Pieces/Xml.h"

#include "Core/Base/Error.h"
#include "Core/Base/File.h"
#include "Core/Base/Strings.h"

#include <libxml/parser.h>
#include <libxml/xpointer.h>

#include <climits>
#include <filesystem>

namespace sluice {
namespace {

const xmlChar* ForXml(const char* text) {
  return reinterpret_cast<const xmlChar*>(text);
}

std::string Taken(xmlChar* text) {
  const std::unique_ptr<xmlChar, void (*)(void*)> guard(text, xmlFree);
  return text ? reinterpret_cast<const char*>(text) : "";
}

/// The library would print its errors.
struct Quiet {
  Quiet() {
    xmlSetStructuredErrorFunc(nullptr, [](void*, auto*) {});
  }
  Quiet(const Quiet&) = delete;
  ~Quiet() { xmlSetStructuredErrorFunc(Data, Before); }

  const xmlStructuredErrorFunc Before = xmlStructuredError;
  void* const Data = xmlStructuredErrorContext;
};

} // namespace

std::string XmlElement::Name() const {
  return reinterpret_cast<const char*>(Node->name);
}

std::string XmlElement::Attribute(const char* name, const std::string& otherwise) const {
  return xmlHasProp(Node, ForXml(name)) ? Trim(Taken(xmlGetProp(Node, ForXml(name)))) : otherwise;
}

std::string XmlElement::Content() const {
  std::string text;
  for (xmlNode* child = Node->children; child; child = child->next)
    if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE ||
        child->type == XML_ENTITY_REF_NODE)
      text += Taken(xmlNodeGetContent(child));
  return Trim(text);
}

std::vector<XmlElement> XmlElement::Children(const std::string& name) const {
  std::vector<XmlElement> found;
  for (xmlNode* child = xmlFirstElementChild(Node); child; child = xmlNextElementSibling(child))
    if (name.empty() || XmlElement(child).Name() == name)
      found.emplace_back(child);
  return found;
}

std::vector<XmlElement> XmlElement::Find(const std::string& expression, bool isPointer) const {
  const Quiet quiet;
  const std::unique_ptr<xmlXPathContext, decltype(&xmlXPathFreeContext)> context(
      xmlXPathNewContext(Node->doc), xmlXPathFreeContext);
  if (!context)
    throw std::bad_alloc();
  context->opLimit = 100'000'000;
  const std::unique_ptr<xmlXPathObject, decltype(&xmlXPathFreeObject)> result(
      (isPointer ? xmlXPtrEval : xmlXPathEval)(ForXml(expression.c_str()), context.get()),
      xmlXPathFreeObject);
  const xmlNodeSet* nodes = result && result->type == XPATH_NODESET ? result->nodesetval : nullptr;
  std::vector<XmlElement> found;
  for (int i = 0; nodes && i < nodes->nodeNr; ++i)
    if (nodes->nodeTab[i]->type == XML_ELEMENT_NODE)
      found.emplace_back(nodes->nodeTab[i]);
  return found;
}

const std::string& XmlElement::Path() const {
  return *static_cast<const std::string*>(Node->doc->_private);
}

XmlDocument::XmlDocument(const std::string& text, std::string path)
    : Path(std::move(path)), Tree(nullptr, xmlFreeDoc) {
  [[maybe_unused]] static const bool started = (xmlInitParser(), true);
  const Quiet quiet;
  xmlResetLastError();
  // Fortran leaves a blank before the declaration.
  const std::size_t start = std::min(text.find_first_not_of(" \r\n\t"), text.size());
  Tree.reset(xmlReadMemory(&text[start],
                           static_cast<int>(std::min<std::size_t>(text.size() - start, INT_MAX)),
                           nullptr, nullptr, XML_PARSE_NONET));
  if (const xmlError* error = xmlGetLastError(); !Tree || !xmlDocGetRootElement(Tree.get()))
    throw InputError(Path, ": the XML is damaged or cut short",
                     error && error->message ? ": " + Trim(error->message) : "",
                     ". Copy or write the file again.");
  Tree->_private = &Path;
}

XmlElement XmlDocument::Root() const {
  return XmlElement(xmlDocGetRootElement(Tree.get()));
}

std::vector<double> NumbersIn(std::string_view text, const std::string& path) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<double> numbers;
  for (std::size_t at = text.find_first_not_of(blanks); at != std::string::npos;
       at = text.find_first_not_of(blanks, at)) {
    std::string word(text.substr(at, text.find_first_of(blanks, at) - at));
    // Fortran writes 1.0D+00.
    std::replace_if(
        word.begin(), word.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
    const char* end = word.data() + word.size();
    if (const auto [stop, error] =
            std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, numbers.emplace_back());
        stop != end || (error != std::errc() && !Contains(Lower(word), "e-")))
      throw InputError(path, ": \"", text.substr(at, std::min<std::size_t>(word.size(), 40)),
                       "\" is no number.");
    at += word.size();
  }
  return numbers;
}

std::string PathBeside(const std::string& from, std::string name) {
  const std::filesystem::path folder = std::filesystem::path(from).parent_path();
  if (Identify(folder / name).Size < 0)
    std::replace(name.begin(), name.end(), '\\', '/');
  std::string path = folder / name;
  if (Identify(path).Size < 0)
    throw InputError(from, ": it names the file ", name, ", which is not there.");
  return path;
}

} // namespace sluice

#pragma once

#include "Core/Parallel/Communicator.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// As ` name="value"`. The value stays text, whatever it holds.
std::string XmlAttribute(const std::string& name, const std::string& value);
std::string EscapeXml(const std::string& text);

/// The shortest digits that give the same number back.
std::string ExactText(double number);

template <typename Numbers>
std::string XmlNumbers(const std::string& name, const Numbers& numbers) {
  std::string text;
  for (const auto number : numbers)
    text += (text.empty() ? "" : " ") +
            (std::is_integral_v<decltype(number)> ? std::to_string(number)
                                                  : ExactText(static_cast<double>(number)));
  return XmlAttribute(name, text);
}

/// One of VTK's XML files that only names others.
std::string VtkXmlFile(const std::string& type, const std::string& attributes,
                       const std::string& content, const char* version = "1.0");

/// The line of a .pvd that names the file of a time step.
std::string PvdEntry(double time, const std::string& file);
/// The start of one that has arrays, as XmlText encodes them.
std::string StartOfVtkPiece(const std::string& type);

/// An XML file with arrays in it, as VTK has them inline: a 64-bit count and the bytes, in base 64.
class XmlText {
public:
  void Add(const std::string& text);
  /// The bytes must stay until Write returns.
  void AddBinary(std::string_view bytes);

  /// Collective: writes all ranks' texts, one after the other, and encodes on threads. The file
  /// appears whole, and is on storage when this returns. Throws IoError.
  void Write(const Communicator& ranks, const std::string& path, int threads) const;

private:
  /// Text, and then bytes to encode.
  struct Part {
    std::size_t Offset;
    std::string Text;
    std::string_view Bytes;
  };
  std::vector<Part> Parts;
  std::size_t Size = 0;
};

} // namespace sluice

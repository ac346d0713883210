#include "Core/Output/XmlText.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/File.h"
#include "Core/Base/NumberType.h"
#include "Core/BlockIO/SharedWrite.h"
#include "Core/Parallel/Threads.h"

#include <fcntl.h>

#include <array>
#include <charconv>
#include <cstring>

namespace sluice {
namespace {

constexpr std::size_t EncodedSize(std::size_t bytes) {
  return (bytes + 2) / 3 * 4;
}

/// By twelve bits at a time, which is ten times as fast as VTK's encoder.
void AppendBase64(std::string_view bytes, std::string& text) {
  static const auto pairs = [] {
    constexpr std::string_view letters =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::array<char, 2>, 4096> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits)
      table[bits] = {letters[bits / 64], letters[bits % 64]};
    return table;
  }();
  const auto put = [](const unsigned char* from, char* to) {
    const unsigned bits = from[0] << 16 | from[1] << 8 | from[2];
    std::memcpy(to, &pairs[bits >> 12], 2);
    std::memcpy(to + 2, &pairs[bits & 4095], 2);
  };
  text.resize(text.size() + EncodedSize(bytes.size()));
  char* to = text.data() + text.size() - EncodedSize(bytes.size());
  const auto* from = reinterpret_cast<const unsigned char*>(bytes.data());
  for (const auto* end = from + bytes.size() / 3 * 3; from != end; from += 3, to += 4)
    put(from, to);
  if (const std::size_t rest = bytes.size() % 3; rest > 0) {
    std::array<unsigned char, 3> last{};
    std::copy_n(from, rest, last.begin());
    put(last.data(), to);
    std::fill(to + 1 + rest, to + 4, '=');
  }
}

} // namespace

std::string EscapeXml(const std::string& text) {
  std::string escaped;
  for (const char c : text)
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\t' || c == '\n' || c == '\r')
      escaped += Text("&#", static_cast<int>(c), ';');
    else
      escaped += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return escaped;
}

std::string XmlAttribute(const std::string& name, const std::string& value) {
  return ' ' + name + "=\"" + EscapeXml(value) + '"';
}

std::string ExactText(double number) {
  std::array<char, 32> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

std::string VtkXmlFile(const std::string& type, const std::string& attributes,
                       const std::string& content, const char* version) {
  return Text("<?xml version=\"1.0\"?>\n<VTKFile", XmlAttribute("type", type),
              XmlAttribute("version", version), ">\n  <", type, attributes, ">\n", content, "  </",
              type, ">\n</VTKFile>\n");
}

std::string PvdEntry(double time, const std::string& file) {
  return Text("    <DataSet", XmlAttribute("timestep", ExactText(time)), XmlAttribute("part", "0"),
              XmlAttribute("file", file), "/>\n");
}

std::string StartOfVtkPiece(const std::string& type) {
  return Text("<?xml version=\"1.0\"?>\n<VTKFile", XmlAttribute("type", type),
              XmlAttribute("version", "1.0"), XmlAttribute("header_type", "UInt64"),
              XmlAttribute("byte_order", HostIsBigEndian ? "BigEndian" : "LittleEndian"), ">\n");
}

void XmlText::Add(const std::string& text) {
  if (Parts.empty() || !Parts.back().Bytes.empty())
    Parts.push_back({Size, "", {}});
  Parts.back().Text += text;
  Size += text.size();
}

void XmlText::AddBinary(std::string_view bytes) {
  // With its first byte the count fills whole groups of three, so the rest can be cut freely.
  const std::uint64_t count = bytes.size();
  std::string head(reinterpret_cast<const char*>(&count), sizeof count);
  std::string text;
  AppendBase64(head.append(bytes.substr(0, 1)), text);
  Add(text);
  constexpr std::size_t portion = 384 * KiB;
  for (std::size_t at = 1; at < bytes.size(); at += portion) {
    Add("");
    Parts.back().Bytes = bytes.substr(at, portion);
    Size += EncodedSize(Parts.back().Bytes.size());
  }
}

void XmlText::Write(const Communicator& ranks, const std::string& path, int threads) const {
  const Span span("write");
  const Index start = ranks.SumBefore(static_cast<Index>(Size));
  std::optional<DraftFile> draft;
  File file;
  ranks.RunOnFirstRank([&] {
    file = File(draft.emplace(path).Path(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
  });
  const std::string name = ranks.Broadcast(file.Path());
  ranks.RunCollectively([&] {
    if (!draft)
      file = File(name, O_WRONLY);
    ParallelFor(threads, Parts.size(), [&](std::size_t begin, std::size_t end) {
      thread_local std::string text;
      for (std::size_t i = begin; i < end; ++i) {
        AppendBase64(Parts[i].Bytes, text.assign(Parts[i].Text));
        if (const Index at = start + static_cast<Index>(Parts[i].Offset); ranks.Size() > 1)
          WriteShared(file, at, text.data(), text.size());
        else
          file.Write(at, text.data(), text.size());
      }
    });
    if (!draft)
      file.Sync();
  });
  ranks.RunOnFirstRank([&] { draft->Commit(file); });
}

} // namespace sluice

#include "Core/Storage/HttpRequest.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Storage/Store.h"

#if SLUICE_HAS_CURL
#include <curl/curl.h>

#include <map>
#include <memory>
#include <random>
#include <thread>

namespace sluice {
namespace {

constexpr int MostAttempts = 6;
constexpr int MostRedirects = 5;
/// Each range of a server that ignores ranges costs all bytes before it.
constexpr Index MostSkipped = 64 * MiB;

long TimeoutSeconds() {
  const char* given = std::getenv("SLUICE_HTTP_TIMEOUT");
  return std::lround(std::clamp(LeadingNumber(given ? given : "").value_or(20), 1.0, 3600.0));
}

std::string PartOf(const std::string& url, CURLUPart part) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK)
    curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> guard(text, curl_free);
  return text ? Lower(text) : "";
}

/// The same server, or its secure side.
bool IsSameServer(const std::string& from, const std::string& to) {
  const auto same = [&](CURLUPart part) { return PartOf(from, part) == PartOf(to, part); };
  return same(CURLUPART_HOST) &&
         (same(CURLUPART_SCHEME) ? same(CURLUPART_PORT) : PartOf(to, CURLUPART_SCHEME) == "https");
}

class Attempt {
public:
  Attempt(const std::string& url, const std::optional<ByteRange>& range, Index most)
      : Range(range), Most(most) {
    // Each thread keeps its connections open.
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(
        started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
    if (Curl = handle.get(); !Curl)
      throw IoError("libcurl cannot start.");
    curl_easy_reset(Curl);
    curl_easy_setopt(Curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(Curl, CURLOPT_USERAGENT, "Sluice");
    curl_easy_setopt(Curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(Curl, CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
    for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"})
      if (const char* certificates = std::getenv(variable))
        curl_easy_setopt(Curl, CURLOPT_CAINFO, certificates);
    curl_easy_setopt(Curl, CURLOPT_CONNECTTIMEOUT, TimeoutSeconds());
    curl_easy_setopt(Curl, CURLOPT_LOW_SPEED_TIME, TimeoutSeconds());
    curl_easy_setopt(Curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
    curl_easy_setopt(Curl, CURLOPT_BUFFERSIZE, static_cast<long>(512 * KiB));
    curl_easy_setopt(Curl, CURLOPT_NOBODY, range ? 0L : 1L);
    if (range && !range->IsWhole())
      curl_easy_setopt(Curl, CURLOPT_RANGE,
                       (range->Offset < 0
                            ? Text(range->Offset)
                            : Text(range->Offset, '-', range->Offset + range->Size - 1))
                           .c_str());
    curl_easy_setopt(Curl, CURLOPT_HEADERDATA, this);
    curl_easy_setopt(Curl, CURLOPT_HEADERFUNCTION, &Call<&Attempt::TakeHeader>);
    curl_easy_setopt(Curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(Curl, CURLOPT_WRITEFUNCTION, &Call<&Attempt::TakeBody>);
    Outcome = curl_easy_perform(Curl);
    curl_easy_getinfo(Curl, CURLINFO_RESPONSE_CODE, &Status);
    if (Thrown)
      std::rethrow_exception(Thrown);
  }

  bool IsAbsent() const { return Status == 404 || Status == 410; }

  bool IsDenied() const { return Status == 401 || Status == 403; }
  bool LacksHead() const { return !Range && (Status == 405 || Status == 501); }

  std::string Redirect() const {
    char* target = nullptr;
    curl_easy_getinfo(Curl, CURLINFO_REDIRECT_URL, &target);
    return target ? target : "";
  }

  /// Why it failed; empty if it did not.
  std::string Failure() const {
    if (!Refusal.empty())
      return Refusal;
    if (Status != 0 && Status != 200 && Status != 206 && Status != 416)
      return Text("the server answers with HTTP ", Status);
    if (Outcome != CURLE_OK && !HasEnough)
      return curl_easy_strerror(Outcome);
    return Range && Status != 416 && Total() >= 0 && static_cast<Index>(Body.size()) != Expected()
               ? "the server sends a part of what it has"
               : "";
  }

  bool MayPass() const {
    return Refusal.empty() && Outcome != CURLE_PEER_FAILED_VERIFICATION &&
           Outcome != CURLE_URL_MALFORMAT &&
           (Status < 300 || Status == 408 || Status == 429 || (Status >= 500 && Status != 501));
  }

  double SecondsAsked() const { return LeadingNumber(Header("retry-after")).value_or(0); }

  Download Result() {
    const std::string tag = StartsWith(Header("etag"), "W/") ? "" : Header("etag");
    const std::string date = Header("last-modified");
    const auto hash = static_cast<Index>(StoreKey::Of(tag.empty() ? date : tag).Low >> 1);
    const Index size = Total() < 0 && Range && Range->IsWhole() ? Position : Total();
    // A date does not tell two versions of one second apart.
    const bool settled = !date.empty() && curl_getdate(Header("date").c_str(), nullptr) >
                                              curl_getdate(date.c_str(), nullptr);
    return {std::move(Body), {size, hash, hash}, !tag.empty() || settled};
  }

private:
  template <bool (Attempt::*Take)(std::string_view)>
  static std::size_t Call(char* data, std::size_t /*one*/, std::size_t size, void* attempt) {
    auto* self = static_cast<Attempt*>(attempt);
    try {
      return (self->*Take)({data, size}) ? size : 0;
    } catch (const std::exception&) {
      self->Thrown = std::current_exception();
      return 0;
    }
  }

  std::string Header(const char* name) const {
    const auto found = Headers.find(name);
    return found == Headers.end() ? "" : found->second;
  }

  static Index CountIn(const std::string& text, std::size_t from) {
    const double count = LeadingNumber(text.substr(std::min(from, text.size()))).value_or(-1);
    return count >= 0 && count < 0x1p53 ? static_cast<Index>(count) : -1;
  }

  /// The size of the whole object; -1 if the server does not say.
  Index Total() const {
    const std::string range = Header("content-range");
    return Status == 200 ? CountIn(Header("content-length"), 0)
                         : CountIn(range, range.find('/') + 1);
  }
  Index First() const {
    return Range->Offset < 0 ? std::max<Index>(0, Total() + Range->Offset) : Range->Offset;
  }
  Index Expected() const {
    const Index rest = std::max<Index>(0, Total() - First());
    return Range->Size < 0 ? rest : std::min(Range->Size, rest);
  }

  bool TakeHeader(std::string_view line) {
    if (StartsWith(line, "HTTP/"))
      Headers.clear();
    if (const std::size_t colon = line.find(':'); colon != std::string::npos)
      Headers[Lower(std::string(line.substr(0, colon)))] =
          Trim(std::string(line.substr(colon + 1)));
    return true;
  }

  void BeginBody() {
    const std::string range = Header("content-range");
    const Index sent = Status == 206 ? CountIn(range, range.find(' ') + 1) : 0;
    const std::string encoding = Header("content-encoding");
    Skip = First() - sent;
    if (sent < 0 || Skip < 0)
      Refusal = "the server sends another range than was asked for";
    else if (Skip > MostSkipped || (Range->Offset < 0 && Total() < 0))
      Refusal = "the server ignores ranges, and the file is large. Download it";
    else if (!IsOneOf(Lower(encoding), {"", "identity"}))
      Refusal = "the server changes the bytes, with the Content-Encoding " + encoding;
    else if (Expected() > Most)
      Refusal = Text("it has ", Expected(), " bytes, and can have ", Most, " at most");
    else
      Body.reserve(Expected());
  }

  bool TakeBody(std::string_view bytes) {
    curl_easy_getinfo(Curl, CURLINFO_RESPONSE_CODE, &Status);
    const Index before = std::exchange(Position, Position + static_cast<Index>(bytes.size()));
    if (Status != 200 && Status != 206)
      return !(HasEnough = Position > Index{MiB});
    if (before == 0)
      BeginBody();
    bytes.remove_prefix(std::clamp<Index>(Skip - before, 0, Position - before));
    const std::size_t room = (Range->Size < 0 ? Most : Range->Size) - Body.size();
    if (Refusal.empty() && bytes.size() > room && Range->Size < 0)
      Refusal = Text("it has more than ", Most, " bytes, which is the most that it can have");
    Body.append(bytes.substr(0, room));
    HasEnough = bytes.size() > room;
    return Refusal.empty() && !HasEnough;
  }

  const std::optional<ByteRange>& Range;
  const Index Most;
  CURL* Curl = nullptr;
  CURLcode Outcome = CURLE_OK;
  long Status = 0;
  std::map<std::string, std::string> Headers;
  std::string Body;
  /// The bytes of the reply so far, and how many come before the wanted ones.
  Index Position = 0;
  Index Skip = 0;
  bool HasEnough = false;
  std::string Refusal;
  std::exception_ptr Thrown;
};

} // namespace

std::optional<Download> HttpRequest(const std::string& url, const std::optional<ByteRange>& range,
                                    Index most) {
  std::string target = url;
  for (int failures = 0, redirects = 0;;) {
    Attempt attempt(target, range, most);
    if (attempt.IsAbsent())
      return std::nullopt;
    if (attempt.IsDenied())
      throw AccessDenied(
          url, ": the server denies access. If it wants a password, put that in ~/.netrc.");
    if (attempt.LacksHead())
      return Download();
    if (const std::string next = attempt.Redirect(); !next.empty()) {
      if (++redirects > MostRedirects)
        throw IoError(url, ": the server's redirects do not end.");
      if (!IsSameServer(target, next))
        throw IoError(url, ": it redirects to ", PartOf(next, CURLUPART_HOST), ':',
                      PartOf(next, CURLUPART_PORT),
                      ", and only the server that is named is asked. Give the final address.");
      target = next;
      continue;
    }
    const std::string failure = attempt.Failure();
    if (failure.empty())
      return attempt.Result();
    if (!attempt.MayPass())
      throw IoError(url, ": ", failure, ".");
    if (++failures == MostAttempts)
      throw IoError(url, ": ", failure, ", in each of ", failures, " attempts.");
    // At random, so that many threads do not come back at once.
    std::random_device random;
    const double seconds = std::ldexp(std::uniform_real_distribution(0.05, 0.1)(random), failures);
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::max(seconds, std::fmin(attempt.SecondsAsked(), 30))));
  }
}

} // namespace sluice

#else

std::optional<sluice::Download> sluice::HttpRequest(const std::string& url,
                                                    const std::optional<ByteRange>& /*range*/,
                                                    Index /*most*/) {
  throw LeftOut(url, "a URL", "libcurl");
}

#endif

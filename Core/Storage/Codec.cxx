#include "Core/Storage/Codec.h"

#include <libdeflate.h>
extern "C" {
#include <lzf.h>
}
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>
#if SLUICE_HAS_BLOSC
#include <blosc.h>
#endif
#if SLUICE_HAS_BZIP2
#include <bzlib.h>
#endif

#include <array>
#include <climits>
#include <memory>

namespace sluice {
namespace {

template <auto Decompress>
bool Inflate(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater)
    throw std::bad_alloc();
  return Decompress(inflater.get(), from, fromSize, to, toSize, nullptr) == LIBDEFLATE_SUCCESS;
}

bool DecodeLzf(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  return fromSize > 0 && fromSize <= UINT_MAX && toSize <= UINT_MAX &&
         lzf_decompress(from, static_cast<unsigned>(fromSize), to, static_cast<unsigned>(toSize)) ==
             toSize;
}

bool DecodeZstd(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context)
    throw std::bad_alloc();
  return ZSTD_decompressDCtx(context.get(), to, toSize, from, fromSize) == toSize;
}

bool DecodeLz4Block(const std::byte* from, std::size_t fromSize, std::byte* to,
                    std::size_t toSize) {
  return fromSize <= INT_MAX && toSize <= INT_MAX &&
         LZ4_decompress_safe(reinterpret_cast<const char*>(from), reinterpret_cast<char*>(to),
                             static_cast<int>(fromSize),
                             static_cast<int>(toSize)) == static_cast<int>(toSize);
}

/// As numcodecs has it: the size comes first.
bool DecodeLz4(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  return fromSize > 4 && DecodeLz4Block(from + 4, fromSize - 4, to, toSize);
}

bool DecodeXz(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  std::uint64_t mostMemory = std::uint64_t{1} << 28;
  std::size_t read = 0;
  std::size_t written = 0;
  return lzma_stream_buffer_decode(
             &mostMemory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(from), &read, fromSize,
             reinterpret_cast<std::uint8_t*>(to), &written, toSize) == LZMA_OK &&
         written == toSize;
}

#if SLUICE_HAS_BLOSC
bool DecodeBlosc(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  std::size_t size = 0;
  return blosc_cbuffer_validate(from, fromSize, &size) == 0 && size == toSize &&
         blosc_decompress_ctx(from, to, toSize, 1) == static_cast<std::int64_t>(toSize);
}
#else
constexpr std::nullptr_t DecodeBlosc = nullptr;
#endif

#if SLUICE_HAS_BZIP2
bool DecodeBzip2(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize) {
  auto size = static_cast<unsigned>(toSize);
  return fromSize <= UINT_MAX &&
         BZ2_bzBuffToBuffDecompress(reinterpret_cast<char*>(to), &size,
                                    const_cast<char*>(reinterpret_cast<const char*>(from)),
                                    static_cast<unsigned>(fromSize), 0, 0) == BZ_OK &&
         size == toSize;
}
#else
constexpr std::nullptr_t DecodeBzip2 = nullptr;
#endif

constexpr std::array AllCodecs{Codec{"zlib", 1, Inflate<libdeflate_zlib_decompress>},
                               Codec{"gzip", -1, Inflate<libdeflate_gzip_decompress>},
                               Codec{"lzf", 32000, DecodeLzf},
                               Codec{"zstd", 32015, DecodeZstd},
                               Codec{"lz4", -1, DecodeLz4},
                               Codec{"lz4 block", -1, DecodeLz4Block},
                               Codec{"lzma", -1, DecodeXz},
                               Codec{"blosc", -1, DecodeBlosc, "Blosc"},
                               Codec{"bz2", -1, DecodeBzip2, "bzip2"}};

} // namespace

const Codec* CodecNamed(std::string_view name) {
  for (const Codec& codec : AllCodecs)
    if (codec.Name == name)
      return &codec;
  return nullptr;
}

const Codec* CodecOfHdf5Filter(int filter) {
  for (const Codec& codec : AllCodecs)
    if (filter >= 0 && codec.Hdf5Filter == filter)
      return &codec;
  return nullptr;
}

} // namespace sluice

#include "src/io/bgzf_blocks.hpp"

#include <htslib/hts_endian.h>
#include <libdeflate.h>

#include "plait/error.hpp"

namespace plait::blocks {
namespace {

using namespace std::string_view_literals;

/// gzip's header with the field BC, whose value follows: the block's size less one.
constexpr std::string_view kHeader = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"sv;
constexpr std::size_t kHeaderSize = kHeader.size() + 2;
/// The CRC and the size of the text.
constexpr std::size_t kFooterSize = 8;
constexpr std::size_t kMaxSize = 1 << 16;
/// Higher levels take longer than the rest of the writing, and save little.
constexpr int kLevel = 2;

u8* data_at(std::string& bytes, std::size_t place) { return reinterpret_cast<u8*>(bytes.data()) + place; }

}  // namespace

void append_block(std::string_view text, std::string& bytes) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  const std::size_t start = bytes.size();
  bytes.append(kHeader).resize(start + kMaxSize);
  // Readers know the end of a file by the exact bytes of its empty block.
  constexpr std::string_view kNothing = "\x03\0"sv;
  std::size_t size = kNothing.copy(&bytes[start + kHeaderSize], kNothing.size());
  if (!text.empty())
    size = libdeflate_deflate_compress(deflater.get(), text.data(), text.size(), &bytes[start + kHeaderSize],
                                       kMaxSize - kHeaderSize - kFooterSize);
  if (size == 0) throw std::logic_error("a block of text cannot be compressed");
  bytes.resize(start + kHeaderSize + size + kFooterSize);
  u16_to_le(bytes.size() - start - 1, data_at(bytes, start + kHeader.size()));
  u32_to_le(libdeflate_crc32(0, text.data(), text.size()), data_at(bytes, bytes.size() - kFooterSize));
  u32_to_le(text.size(), data_at(bytes, bytes.size() - (kFooterSize / 2)));
}

BlockReader::BlockReader(std::string path)
    : path_(std::move(path)),
      file_(path_, std::ios::binary),
      inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) throw std::bad_alloc();
}

BlockReader::~BlockReader() = default;

void BlockReader::read(u64 place) {
  const auto read_bytes = [&](std::size_t count) {
    bytes_.resize(count);
    file_.seekg(static_cast<std::streamoff>(place)).read(bytes_.data(), std::ssize(bytes_));
    return file_.good();
  };
  text_.resize(kMaxSize);
  std::size_t size = 0;
  if (!read_bytes(kHeaderSize) || !read_bytes(le_to_u16(data_at(bytes_, kHeader.size())) + 1) ||
      libdeflate_gzip_decompress(inflater_.get(), bytes_.data(), bytes_.size(), text_.data(), text_.size(), &size) !=
          LIBDEFLATE_SUCCESS) {
    throw Error(Fault::kInput, path_, "the block at byte " + std::to_string(place) + " is damaged or cut short",
                "Copy or compress the file again");
  }
  text_.resize(size);
}

}  // namespace plait::blocks

#include "src/io/files/bgzf.hpp"

#include <htslib/hts_endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <array>

#include "plait/error.hpp"

namespace plait::files {
namespace {

using namespace std::string_view_literals;

/// gzip's header with the field BC, whose value follows: the block's size less one.
constexpr std::string_view kHeader = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"sv;
constexpr std::size_t kHeaderSize = kHeader.size() + 2;
/// The CRC and the size of the text.
constexpr std::size_t kFooterSize = 8;
constexpr std::size_t kMaxSize = 1 << 16;

u8* data_at(std::string& bytes, std::size_t place) { return reinterpret_cast<u8*>(bytes.data()) + place; }

}  // namespace

void append_block(std::string_view text, std::string& bytes) {
  struct Deflater {
    isal_zstream stream;
    std::array<u8, ISAL_DEF_LVL1_DEFAULT> tables;
    std::array<u8, kMaxSize - kHeaderSize - kFooterSize> deflated;
  };
  thread_local const auto deflater = std::make_unique<Deflater>();
  // Readers know the end of a file by the exact bytes of its empty block.
  if (text.empty()) {
    append_deflated("\x03\0"sv, text, bytes);
    return;
  }
  isal_zstream& stream = deflater->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = deflater->tables.data();
  stream.level_buf_size = deflater->tables.size();
  stream.next_in = reinterpret_cast<u8*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.next_out = deflater->deflated.data();
  stream.avail_out = deflater->deflated.size();
  stream.end_of_stream = 1;
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::logic_error("a block of text cannot be compressed");
  append_deflated({reinterpret_cast<const char*>(deflater->deflated.data()), stream.total_out}, text, bytes);
}

void append_blocks(std::string_view text, std::string& bytes) {
  for (std::size_t done = 0; done < text.size(); done += kMaxText) append_block(text.substr(done, kMaxText), bytes);
}

void append_deflated(std::string_view deflated, std::string_view text, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.append(kHeader).append(2, 0).append(deflated).append(kFooterSize, 0);
  u16_to_le(bytes.size() - start - 1, data_at(bytes, start + kHeader.size()));
  u32_to_le(crc32_gzip_refl(0, reinterpret_cast<const u8*>(text.data()), text.size()),
            data_at(bytes, bytes.size() - kFooterSize));
  u32_to_le(text.size(), data_at(bytes, bytes.size() - (kFooterSize / 2)));
#ifdef __x86_64__
  // ISA-L leaves the upper halves of the vector registers in use, which halves the speed of SSE code on Xeons.
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

BgzfReader::BgzfReader(std::string path)
    : path_(std::move(path)),
      file_(path_, std::ios::binary),
      inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) throw std::bad_alloc();
}

BgzfReader::~BgzfReader() = default;

void BgzfReader::read(u64 place) {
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

}  // namespace plait::files

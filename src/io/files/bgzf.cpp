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

/// A gzip header with the extra field BC, up to its value: the block's size minus one.
constexpr std::string_view kHeader = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"sv;

u8* data_at(std::string& bytes, std::size_t place) { return reinterpret_cast<u8*>(bytes.data()) + place; }

}  // namespace

u32 block_size(std::span<const u8> bytes) {
  if (bytes.size() < kBlockHeaderBytes) return 0;
  const std::string_view header(reinterpret_cast<const char*>(bytes.data()), kHeader.size());
  const u32 size = le_to_u16(&bytes[kHeader.size()]) + 1;
  // MTIME, XFL and OS, in bytes 4 to 9, may have any value.
  const bool is_bgzf = header.starts_with(kHeader.substr(0, 4)) && header.ends_with(kHeader.substr(10));
  return is_bgzf && size > kBlockHeaderBytes + kBlockFooterBytes ? size : 0;
}

BlockFooter footer_of(std::span<const u8> block) {
  const u8* footer = block.last(kBlockFooterBytes).data();
  return {le_to_u32(footer), le_to_u32(footer + sizeof(u32))};
}

void append_block(std::string_view text, std::string& bytes) {
  struct Deflater {
    isal_zstream stream;
    std::array<u8, ISAL_DEF_LVL1_DEFAULT> tables;
    std::array<u8, kMaxBlockBytes - kBlockHeaderBytes - kBlockFooterBytes> deflated;
  };
  thread_local const auto deflater = std::make_unique<Deflater>();
  // Readers recognise the EOF marker by its exact bytes.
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
  for (std::size_t done = 0; done < text.size(); done += kMaxBlockData)
    append_block(text.substr(done, kMaxBlockData), bytes);
}

void append_deflated(std::string_view deflated, BlockFooter footer, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.append(kHeader).append(2, 0).append(deflated).append(kBlockFooterBytes, 0);
  u16_to_le(bytes.size() - start - 1, data_at(bytes, start + kHeader.size()));
  u32_to_le(footer.crc, data_at(bytes, bytes.size() - kBlockFooterBytes));
  u32_to_le(footer.decompressed_bytes, data_at(bytes, bytes.size() - (kBlockFooterBytes / 2)));
}

void append_deflated(std::string_view deflated, std::string_view text, std::string& bytes) {
  const u32 crc = crc32_gzip_refl(0, reinterpret_cast<const u8*>(text.data()), text.size());
  append_deflated(deflated, {crc, static_cast<u32>(text.size())}, bytes);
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

void BgzfReader::read(u64 place) {
  const auto read_bytes = [&](std::size_t count) {
    bytes_.resize(count);
    file_.seekg(static_cast<std::streamoff>(place)).read(bytes_.data(), std::ssize(bytes_));
    return file_.good();
  };
  text_.resize(kMaxBlockBytes);
  std::size_t size = 0;
  if (!read_bytes(kBlockHeaderBytes) || !read_bytes(le_to_u16(data_at(bytes_, kHeader.size())) + 1) ||
      libdeflate_gzip_decompress(inflater_.get(), bytes_.data(), bytes_.size(), text_.data(), text_.size(), &size) !=
          LIBDEFLATE_SUCCESS) {
    throw Error(Fault::kInput, path_, "the block at byte " + std::to_string(place) + " is damaged or cut short",
                "Copy or compress the file again");
  }
  text_.resize(size);
}

}  // namespace plait::files

#include "src/io/text/line_reader.hpp"

#include <iconv.h>

#include <bit>
#include <filesystem>
#include <fstream>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/scratch_folder.hpp"
#include "src/io/hts/handles.hpp"

namespace plait {
namespace {

constexpr int kEndOfFile = -1;

/// What is left of the block that `bgzf_peek` loaded.
std::string_view unread_in_block(const BGZF& file) {
  return std::string_view(static_cast<const char*>(file.uncompressed_block), file.block_length)
      .substr(file.block_offset);
}

}  // namespace

struct LineReader::Handles {
  ScratchFolder scratch;
  hts::Bgzf file;
};

LineReader::LineReader(std::string path) : path_(std::move(path)), handles_(std::make_unique<Handles>()) {
  handles_->file = hts::open_text(path_);
  require_connection();
  if (!handles_->file) {
    const std::string cause = hts::last_error();
    throw Error(Fault::kInput, path_, cause, "Check the path and its permissions");
  }
  const bool is_cut = is_bgzf() && bgzf_check_EOF(handles_->file.get()) == 0;
  require_connection();
  if (is_cut) throw Error(Fault::kInput, path_, "the file is cut short", "Copy or compress it again");
  std::error_code ignored;
  can_seek_ = bgzf_compression(handles_->file.get()) != gzip &&
              (is_url(path_) || std::filesystem::is_regular_file(path_, ignored));
  // UTF-8 never has these bytes, and UTF-16 starts with one.
  if (const int first = peek(); first == 0xfe || first == 0xff) convert_utf16();
}

LineReader::~LineReader() = default;

int LineReader::peek() {
  BGZF& file = *handles_->file;
  const int byte = bgzf_peek(&file);
  if (byte < 0) require_connection();
  // The end marker of a pipe or a URL may be looked for only now.
  if (byte < kEndOfFile || file.errcode != 0 ||
      (byte == kEndOfFile && is_bgzf() && (!can_seek_ || (is_url(path_) && !sought_)) && file.last_block_eof == 0))
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  return byte;
}

void LineReader::take(std::size_t count) {
  const std::size_t before = line_.size();
  if (before + count > kMaxLineBytes)
    throw Error(Fault::kInput, place(), "the line is longer than 256 MiB", "Check that this is the right file");
  line_.resize(before + count);
  if (bgzf_read(handles_->file.get(), &line_[before], count) != static_cast<ssize_t>(count)) {
    require_connection();
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  }
}

void LineReader::convert_utf16() {
  const std::string copy = handles_->scratch.file("text");
  std::ofstream out(copy, std::ios::binary);
  const std::unique_ptr<void, hts::Releaser<iconv_close>> converter(iconv_open("UTF-8", "UTF-16"));
  std::string text;
  while (peek() != kEndOfFile || !line_.empty()) {
    const bool valid = peek() != kEndOfFile && std::bit_cast<std::intptr_t>(converter.get()) != -1;
    take(valid ? unread_in_block(*handles_->file).size() : 0);
    text.resize(2 * line_.size());
    char* from = line_.data();
    char* to = text.data();
    std::size_t left = line_.size();
    std::size_t room = text.size();
    if (!valid || (iconv(converter.get(), &from, &left, &to, &room) == std::string::npos && errno != EINVAL))
      throw Error(Fault::kInput, path_, "this is not text in UTF-8 or UTF-16", "Save it as UTF-8 text");
    out.write(text.data(), to - text.data());
    line_.erase(0, line_.size() - left);
  }
  if (!out.flush()) handles_->scratch.fail();
  handles_->file.reset(bgzf_open(copy.c_str(), "r"));
  if (!handles_->file) handles_->scratch.fail();
  is_verbatim_ = false;
}

std::optional<std::string_view> LineReader::next() {
  ++line_number_;
  line_.clear();
  bool ended = false;
  while (!ended && peek() != kEndOfFile) {
    const std::string_view block = unread_in_block(*handles_->file);
    std::string_view part = block.substr(0, block.find('\n'));
    part = part.substr(0, part.find('\r'));
    if (part.find('\0') != std::string_view::npos)
      throw Error(Fault::kInput, place(), "this is not text in UTF-8 or UTF-16", "Save it as UTF-8 text");
    ended = part.size() < block.size();
    take(part.size() + (ended ? 1 : 0));
  }
  if (line_.empty()) return {};
  const std::size_t length = line_.size() - (ended ? 1 : 0);
  line_has_end_ = ended;
  if (line_.back() == '\r' && peek() == '\n') take(1);
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  // Files that were joined have one at each joint.
  const std::size_t first = line_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  is_verbatim_ = is_verbatim_ && first == 0 && (!ended || line_[length] == '\n');
  return std::string_view(line_).substr(first, length - first);
}

bool LineReader::is_bgzf() const { return bgzf_compression(handles_->file.get()) == bgzf; }

std::uint64_t LineReader::tell() const { return bgzf_tell(handles_->file.get()); }

void LineReader::seek(std::uint64_t offset) {
  sought_ = true;
  if (bgzf_seek(handles_->file.get(), static_cast<std::int64_t>(offset), SEEK_SET) != 0) {
    throw Error(Fault::kInput, path_, "the file is damaged, or its index is stale", "Copy and index it again");
  }
}

}  // namespace plait

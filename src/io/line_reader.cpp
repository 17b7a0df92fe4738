#include "src/io/line_reader.hpp"

#include <filesystem>

#include "plait/error.hpp"
#include "src/io/hts_handles.hpp"

namespace plait {

struct LineReader::Handles {
  hts::Bgzf file;
  hts::Text line;
};

LineReader::LineReader(std::string path) : path_(std::move(path)), handles_(std::make_unique<Handles>()) {
  handles_->file.reset(bgzf_open(path_.c_str(), "r"));
  if (!handles_->file) throw Error(Fault::kInput, path_, hts::last_error(), "Check the path and its permissions");
  if (bgzf_compression(handles_->file.get()) == bgzf && bgzf_check_EOF(handles_->file.get()) == 0) {
    throw Error(Fault::kInput, path_, "the file is cut short", "Copy or compress it again");
  }
}

LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
  const int status = bgzf_getline(handles_->file.get(), '\n', handles_->line.get());
  ++line_number_;
  if (status < -1 || handles_->file->errcode != 0) {
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or compress it again");
  }
  if (status == -1) return {};
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view line = handles_->line.view();
  if (line_number_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.find('\r') != std::string_view::npos || line.find('\0') != std::string_view::npos) {
    throw Error(Fault::kInput, place(), "this is not plain text with Unix or Windows line endings",
                "Save it as UTF-8 text");
  }
  return line;
}

bool LineReader::can_seek() const {
  return bgzf_compression(handles_->file.get()) != gzip && std::filesystem::is_regular_file(path_);
}

bool LineReader::is_bgzf() const { return bgzf_compression(handles_->file.get()) == bgzf; }

std::uint64_t LineReader::tell() const { return bgzf_tell(handles_->file.get()); }

void LineReader::seek(std::uint64_t offset) {
  sought_ = true;
  if (bgzf_seek(handles_->file.get(), static_cast<std::int64_t>(offset), SEEK_SET) != 0) {
    throw Error(Fault::kInput, path_, "the file is damaged, or its index is stale", "Copy and index it again");
  }
}

std::vector<std::string_view> split_fields(std::string_view line) {
  constexpr std::string_view kBlank = " \t";
  std::vector<std::string_view> fields;
  for (std::size_t begin = line.find_first_not_of(kBlank); begin != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(kBlank, begin);
    fields.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(kBlank, end);
  }
  return fields;
}

}  // namespace plait

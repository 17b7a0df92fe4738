#include "src/io/vcf_writer.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "plait/error.hpp"
#include "src/io/hts_handles.hpp"

namespace plait {
namespace {

enum class Format : std::uint8_t { kText, kCompressed, kBinary };

Format format_of(const PendingFile& output) {
  const std::string& path = output.path();
  if (path.ends_with(".vcf.gz") || path.ends_with(".vcf.bgz")) return Format::kCompressed;
  if (path.ends_with(".bcf")) return Format::kBinary;
  if (path.ends_with(".vcf") || output.is_direct()) return Format::kText;
  throw Error(Fault::kUsage, path, "its name does not tell the format", "End it in .vcf, .vcf.gz or .bcf");
}

bool fits_tabix_index(const bcf_hdr_t* header) {
  const std::span contigs(header->id[BCF_DT_CTG], header->n[BCF_DT_CTG]);
  return std::ranges::all_of(contigs,
                             [](const bcf_idpair_t& contig) { return contig.val->info[0] < hts::kSmallIndexLimit; });
}

}  // namespace

struct VcfWriter::Handles {
  Format format = Format::kText;
  hts::File file;
  hts::VcfHeader header{bcf_hdr_init("r")};
  hts::VcfRecord record{bcf_init()};
  hts::Text text;
};

VcfWriter::VcfWriter(const std::string& path, int threads)
    : output_(path), handles_(std::make_unique<Handles>()), threads_(std::min(threads / 2, 4)) {
  handles_->format = format_of(output_);
}

void VcfWriter::start(std::string header) {
  Handles& h = *handles_;
  if (!h.header || !h.record) throw std::bad_alloc();
  if (bcf_hdr_parse(h.header.get(), header.data()) != 0) {
    throw Error(Fault::kInput, output_.path(), "a contig or sample name cannot stand in a VCF header",
                "Rename it in the reads");
  }
  // Higher levels take longer than the rest of the writing, and save little.
  constexpr std::array kModes = {"w", "wz3", "wb3"};
  h.file.reset(hts_open(output_.working_path().c_str(), kModes[static_cast<int>(h.format)]));
  if (!h.file) output_.fail();
  if (h.format != Format::kText && threads_ > 1 && hts_set_threads(h.file.get(), threads_) != 0) output_.fail();
  if (bcf_hdr_write(h.file.get(), h.header.get()) != 0) output_.fail();
}

VcfWriter::~VcfWriter() = default;

void VcfWriter::write(std::string_view lines) {
  Handles& h = *handles_;
  errno = 0;
  if (h.format != Format::kBinary) {
    if (!lines.empty() && vcf_write_line(h.file.get(), h.text.assign(lines)) != 0) output_.fail();
    return;
  }
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(line.size() + 1);
    if (vcf_parse(h.text.assign(line), h.header.get(), h.record.get()) != 0 || h.record->errcode != 0) {
      throw std::logic_error("a record cannot be encoded as BCF: " + std::string(line));
    }
    if (bcf_write(h.file.get(), h.header.get(), h.record.get()) != 0) output_.fail();
  }
}

void VcfWriter::finish() {
  errno = 0;
  if (hts_close(handles_->file.release()) != 0) output_.fail();
  output_.sync();
  if (handles_->format == Format::kText || output_.is_direct()) {
    output_.commit();
  } else {
    publish_with_index();
  }
}

void VcfWriter::publish_with_index() {
  const bool tabix = handles_->format == Format::kCompressed && fits_tabix_index(handles_->header.get());
  PendingFile index(output_.path() + (tabix ? ".tbi" : ".csi"));
  if (bcf_index_build3(output_.working_path().c_str(), index.working_path().c_str(), tabix ? 0 : hts::kCsiShift,
                       threads_) != 0) {
    index.fail();
  }
  index.sync();
  commit_with_index(output_, index, {".tbi", ".csi"});
}

}  // namespace plait

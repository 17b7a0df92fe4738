#include "src/commands/explain/page.hpp"

#include "src/commands/explain/story.hpp"
#include "src/commands/explain/verdict.hpp"
#include "src/commands/explain/window_picture.hpp"
#include "src/report/html.hpp"

namespace plait::explain {

std::string explain_page(const Findings& findings) {
  std::string body = report::element("p class=\"warning\"", verdict_of(findings));
  if (findings.window && !findings.window->haplotypes.empty()) {
    body += report::element("h2", "Haplotype graph");
    body += report::element(
        "p class=\"quiet\"",
        "The line is the reference and each arc an allele, with the fragments that favour a haplotype that "
        "has it. Alleles of the site are orange.");
    body += draw_haplotype_graph(findings, *findings.window);
    body += report::element("h2", "Reads by haplotype");
    body += report::element(
        "p class=\"quiet\"",
        "Forward reads are blue-grey and reverse ones pink-grey; those with MAPQ under 30 are outlined. "
        "Mismatches have their base's colour, faint if of low quality. Purple marks are insertions, and "
        "thin lines deletions. Point at a read for its name.");
    body += draw_stacked_reads(findings, *findings.window);
  }
  for (const Chapter& chapter : story_of(findings)) {
    body += report::element("h2", chapter.title) + "<ul>";
    for (const std::string& line : chapter.lines)
      body += report::element(line.starts_with(' ') ? "li class=\"inner\"" : "li", line);
    body += "</ul>";
  }
  return report::page("What happened at " + findings.site.name, body, ".inner { margin-left: 2em }");
}

std::string explain_text(const Findings& findings) {
  std::string text;
  for (const Chapter& chapter : story_of(findings)) {
    text += chapter.title + "\n";
    for (const std::string& line : chapter.lines) text += "  " + line + "\n";
  }
  return text + "\n" + verdict_of(findings) + "\n";
}

}  // namespace plait::explain

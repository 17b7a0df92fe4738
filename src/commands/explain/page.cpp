#include "src/commands/explain/page.hpp"

#include "src/commands/explain/story.hpp"
#include "src/commands/explain/verdict.hpp"
#include "src/commands/explain/window_picture.hpp"
#include "src/report/html.hpp"

namespace plait::report {

std::string explain_page(const explain::Findings& findings) {
  std::string body = element("p class=\"warning\"", verdict_of(findings));
  if (findings.window && !findings.window->haplotypes.empty()) {
    body += element("h2", "Haplotype graph");
    body += element("p class=\"quiet\"",
                    "The line is the reference and each arc an allele, with the fragments that favour a haplotype that "
                    "has it. Alleles of the site are orange.");
    body += draw_haplotype_graph(findings, *findings.window);
    body += element("h2", "Reads by haplotype");
    body += element("p class=\"quiet\"",
                    "Forward reads are blue-grey and reverse ones pink-grey; those with MAPQ under 30 are outlined. "
                    "Mismatches have their base's colour, faint if of low quality. Purple marks are insertions, and "
                    "thin lines deletions. Point at a read for its name.");
    body += draw_stacked_reads(findings, *findings.window);
  }
  for (const explain::Chapter& chapter : story_of(findings)) {
    body += element("h2", chapter.title) + "<ul>";
    for (const std::string& line : chapter.lines)
      body += element(line.starts_with(' ') ? "li class=\"inner\"" : "li", line);
    body += "</ul>";
  }
  return page("What happened at " + findings.site.name, body, ".inner { margin-left: 2em }");
}

std::string explain_text(const explain::Findings& findings) {
  std::string text;
  for (const explain::Chapter& chapter : story_of(findings)) {
    text += chapter.title + "\n";
    for (const std::string& line : chapter.lines) text += "  " + line + "\n";
  }
  return text + "\n" + verdict_of(findings) + "\n";
}

}  // namespace plait::report

#include "present/html.hpp"

#include "core/embedded.hpp"
#include "core/version.hpp"

namespace clsweep::present {

Html::Html(std::string_view text) {
  for (const char letter : text) {
    switch (letter) {
      case '&': markup_ += "&amp;"; break;
      case '<': markup_ += "&lt;"; break;
      case '>': markup_ += "&gt;"; break;
      case '"': markup_ += "&quot;"; break;
      case '\'': markup_ += "&#39;"; break;
      default: markup_ += letter != '\n' && static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
}

Html paragraph(std::string_view text) {
  return markup("<p>{}</p>\n", text);
}

Html subheading(std::string_view text) {
  return markup("<h3>{}</h3>\n", text);
}

Html bullet_list(const std::vector<std::string>& items) {
  Html list;
  for (const std::string& item : items)
    list += markup("<li>{}</li>\n", item);
  return items.empty() ? list : markup("<ul>\n{}</ul>\n", list);
}

Html folded(std::string_view summary, const Html& body) {
  return markup("<details><summary>{}</summary>\n{}</details>\n", summary, body);
}

std::string page(std::string_view title, const std::vector<Section>& sections) {
  Html contents;
  Html body;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    contents += markup(R"(<a href="#part{}">{}</a> )", i + 1, sections[i].title);
    body += markup("<section id=\"part{}\">\n<h2>{}</h2>\n{}</section>\n", i + 1, sections[i].title,
                   sections[i].body);
  }
  const EmbeddedFiles files = page_files();
  return fmt::format(fmt::runtime(files.at("report.html")), fmt::arg("title", Html{title}.str()),
                     fmt::arg("style", files.at("report.css")), fmt::arg("script", files.at("report.js")),
                     fmt::arg("contents", contents.str()), fmt::arg("sections", body.str()),
                     fmt::arg("version", Html{version()}.str()));
}

}  // namespace clsweep::present

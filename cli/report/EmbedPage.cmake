# Joins the report's sources into one C++ string. This happens while configuring, so that the
# linter finds the result without a build; editing a source configures again.
block()
  set(folder ${CMAKE_CURRENT_LIST_DIR}/page)
  file(GLOB views CONFIGURE_DEPENDS ${folder}/*_view.js)
  set(scripts ${folder}/elements.js ${folder}/data.js ${folder}/charts.js ${folder}/search.js
              ${views} ${folder}/navigation.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${scripts} ${folder}/style.css ${folder}/page.html)
  set(script "")
  foreach(path IN LISTS scripts)
    file(READ ${path} text)
    string(APPEND script "${text}\n")
  endforeach()
  file(READ ${folder}/style.css style)
  file(READ ${folder}/page.html page)
  string(CONFIGURE "${page}" page @ONLY)
  file(CONFIGURE OUTPUT generated/report_page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
endblock()
target_include_directories(uopscope_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

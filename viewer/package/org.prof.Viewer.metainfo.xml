<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.prof.Viewer</id>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <name>Prof</name>
  <summary>See what every thread of a program did</summary>
  <description>
    <p>
      Prof is an instrumenting profiler for C and C++. You mark scopes, events and values, and it
      shows what every thread did, live or from a file, from the whole run down to the nanosecond.
      Click a slow frame, and it says what took longer than usual.
    </p>
    <p>It also opens Chrome traces and the files of easy_profiler.</p>
  </description>
  <launchable type="desktop-id">org.prof.Viewer.desktop</launchable>
  <provides>
    <binary>prof-viewer</binary>
    <binary>prof</binary>
    <mediatype>application/x-prof-capture</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>

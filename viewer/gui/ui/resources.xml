<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/prof/Viewer">
    <file>capture-page.ui</file>
    <file>card.ui</file>
    <file>pane.ui</file>
    <file>start-page.ui</file>
    <file>style.css</file>
    <file>table.ui</file>
    <file>window.ui</file>
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.prof.Viewer.svg">icon.svg</file>
  </gresource>
</gresources>

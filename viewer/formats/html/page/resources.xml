<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>page.html</file>
    <file>page.css</file>
    <file>details.js</file>
    <file>main.js</file>
    <file>painter.js</file>
    <file>payload.js</file>
    <file>rows.js</file>
    <file>search.js</file>
    <file>strip.js</file>
    <file>tables.js</file>
    <file>timeline.js</file>
    <file>view.js</file>
    <file>words.js</file>
  </gresource>
</gresources>

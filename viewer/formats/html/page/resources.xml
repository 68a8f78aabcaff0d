<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>page.html</file>
    <file>page.css</file>
    <file>bundle.js</file>
  </gresource>
</gresources>

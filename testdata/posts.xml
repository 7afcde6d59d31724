<?xml version="1.0" encoding="UTF-8"?>
<archive>
  <post id="1">
    <owner id="7"><name>user7</name></owner>
    <title>Which side of a join is held?</title>
    <tag>hadoop</tag>
    <tag>joins</tag>
  </post>
  <post id="2">
    <owner id="9"><name>user9</name></owner>
    <title><![CDATA[Keys of the type <Text>]]></title>
    <tag>hadoop</tag>
    <tag>r&amp;d</tag>
  </post>
</archive>

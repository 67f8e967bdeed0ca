<doxygenlayout version="1.0">
  <!-- Each page begins with its whole description, which Doxygen would put below the lists. -->
  <navindex>
    <tab type="mainpage" visible="yes" title="Overview"/>
    <tab type="modules" visible="yes" title="Topics" intro="The public API, by subject."/>
    <tab type="classindex" visible="yes" title="All classes"/>
  </navindex>
  <class>
    <detaileddescription title="Description"/>
    <inheritancegraph visible="yes"/>
    <memberdecl>
      <nestedclasses visible="yes" title="Nested types"/>
      <publicmethods title="Member functions"/>
      <publicstaticmethods title="Static member functions"/>
      <publicattributes title="Fields"/>
      <publicstaticattributes title="Constants"/>
      <publictypes title="Types"/>
      <friends title="Operators"/>
      <protectedmethods title="For subclasses"/>
      <protectedstaticmethods title="Static functions for subclasses"/>
      <protectedattributes title="Fields for subclasses"/>
      <protectedtypes title="Types for subclasses"/>
    </memberdecl>
    <memberdef>
      <constructors title="Constructors in detail"/>
      <functions title="Member functions in detail"/>
      <variables title="Fields in detail"/>
      <typedefs title="Types in detail"/>
      <enums title="Enumerations in detail"/>
      <related title="Operators in detail"/>
    </memberdef>
  </class>
  <concept>
    <detaileddescription title="Description"/>
    <definition visible="yes" title="Definition"/>
  </concept>
  <group>
    <detaileddescription title="Introduction"/>
    <memberdecl>
      <classes visible="yes" title="Classes"/>
      <functions title="Functions"/>
      <enums title="Enumerations"/>
      <typedefs title="Type aliases"/>
      <variables title="Constants"/>
      <concepts visible="yes" title="Concepts"/>
      <defines title="Macros"/>
    </memberdecl>
    <memberdef>
      <functions title="Functions in detail"/>
      <enums title="Enumerations in detail"/>
      <typedefs title="Type aliases in detail"/>
      <variables title="Constants in detail"/>
      <defines title="Macros in detail"/>
    </memberdef>
  </group>
</doxygenlayout>

<IntVectorProperty name="RecordEvery" command="SetRecordEvery"
  number_of_elements="1" default_values="1" panel_visibility="advanced">
  <IntRangeDomain name="range" min="1"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Record" value="0"/>
  </Hints>
  <Documentation>Keep every n-th point of a line, and the last.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="PunctureOrigin" command="SetPunctureOrigin" number_of_elements="3" default_values="0 0 0">
  <Documentation>A point of the section's plane.</Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="PunctureNormal" command="SetPunctureNormal" number_of_elements="3" default_values="0 1 0">
  <Documentation>The normal of the section's plane.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="PunctureDirection" command="SetPunctureDirection" number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Along Normal"/>
    <Entry value="1" text="Against Normal"/>
    <Entry value="2" text="Both"/>
  </EnumerationDomain>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Record" value="2"/>
  </Hints>
  <Documentation>Which way the vector must point through the plane.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="MaximumPunctures" command="SetMaximumPunctures" number_of_elements="1" default_values="0">
  <IntRangeDomain name="range" min="0"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Record" value="2"/>
  </Hints>
  <Documentation>A line ends after this many punctures. The limits of steps and length then count only if they are set. 0 is no limit.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="SeedCoordinates" command="SetSeedCoordinates"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Grid"/>
    <Entry value="1" text="Longitude Latitude"/>
  </EnumerationDomain>
  <Documentation>The seeds' x and y are as the reader puts out its points, or true longitudes and latitudes.</Documentation>
</IntVectorProperty>
<StringVectorProperty name="SampleArrays" command="AddSampleArray"
  clean_command="ClearSampleArrays" repeat_command="1" number_of_elements="0"
  number_of_elements_per_command="1" panel_widget="sluice_variables">
  <Hints>
    <ShowLabel/>
  </Hints>
  <Documentation>Other variables to interpolate along the way.</Documentation>
</StringVectorProperty>
<PropertyGroup label="Section" panel_widget="sluice_plane">
  <Property function="Origin" name="PunctureOrigin"/>
  <Property function="Normal" name="PunctureNormal"/>
  <Property function="Input" name="Input"/>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Record" value="2"/>
  </Hints>
</PropertyGroup>

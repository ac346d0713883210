<DoubleVectorProperty name="ContourValues" label="Isosurfaces" command="AddValue" clean_command="ClearValues"
  repeat_command="1" number_of_elements="0" number_of_elements_per_command="1" animateable="1">
  <ArrayRangeDomain name="scalar_range">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
      <Property name="SelectInputScalars" function="ArraySelection"/>
    </RequiredProperties>
  </ArrayRangeDomain>
  <Documentation>The values of the level sets.</Documentation>
</DoubleVectorProperty>

<StringVectorProperty name="SelectInputScalars" label="Contour By" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2" animateable="0">
  <SluiceArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="input_array">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </SluiceArrayListDomain>
  <Documentation>The scalar whose level sets are found.</Documentation>
</StringVectorProperty>

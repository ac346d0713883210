<StringVectorProperty name="Report" command="GetReport" information_only="1"
  number_of_elements="1" panel_visibility="never"/>
<Property name="CollectReport" command="CollectReport" panel_visibility="never"/>

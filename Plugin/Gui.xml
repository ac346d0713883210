<ServerManagerConfiguration>
  <!-- What the Qt parts ask the server through. -->
  <ProxyGroup name="sluice_internal">
    <Proxy name="Monitor" class="vtkSluiceMonitor" processes="dataserver">
      <ProxyProperty name="Source" command="SetSource" null_on_empty="1"/>
      <Property name="Collect" command="Collect"/>
      <Property name="ClearCache" command="ClearCache"/>
      <StringVectorProperty name="Findings" command="GetFindings" information_only="1" number_of_elements="1"/>
    </Proxy>
    <Proxy name="Survey" class="vtkSluiceSurvey" processes="dataserver">
      <IntVectorProperty name="Whole" command="SetWhole" number_of_elements="1" default_values="0"/>
      <StringVectorProperty name="Date" command="SetDate" number_of_elements="1" default_values=""/>
      <DoubleVectorProperty name="Time" command="SetTime" number_of_elements="1" default_values="0"/>
      <InputProperty name="Source" command="Survey"/>
      <StringVectorProperty name="DateOfTime" command="GetDateOfTime" information_only="1"
        number_of_elements="1" default_values=""/>
      <DoubleVectorProperty name="TimeOfDate" command="GetTimeOfDate" information_only="1"
        number_of_elements="1" default_values="0"/>
      <StringVectorProperty name="Problem" command="GetProblem" information_only="1"
        number_of_elements="1" default_values=""/>
      <DoubleVectorProperty name="Times" command="GetTimes" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <StringVectorProperty name="Dates" command="GetDates" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <StringVectorProperty name="Variables" command="GetVariables" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <DoubleVectorProperty name="Dimensions" command="GetDimensions" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <DoubleVectorProperty name="Bounds" command="GetBounds" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <IntVectorProperty name="MemoryBudget" command="GetMemoryBudget" information_only="1"
        number_of_elements="1" default_values="0"/>
    </Proxy>
  </ProxyGroup>
</ServerManagerConfiguration>

<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceTemporalStatistics" label="Sluice Temporal Statistics" class="vtkSluiceTemporalStatistics">
      <Documentation short_help="Statistics over years, seasons, months or all time.">
        Statistics of each point and cell array, with one output step per period. Invalid samples
        are skipped.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type" needs="time">
          <DataType value="vtkDataObject"/>
        </SluiceInputDomain>
        <Documentation>Any data with time steps and a fixed mesh.</Documentation>
      </InputProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <IntVectorProperty name="Period" command="SetPeriod" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="All"/>
          <Entry value="1" text="Year"/>
          <Entry value="2" text="Season"/>
          <Entry value="3" text="Month"/>
          <Entry value="4" text="Day"/>
          <Entry value="5" text="Steps"/>
        </EnumerationDomain>
        <Documentation>What makes one output step. DJF takes the December before.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="PeriodSteps" command="SetPeriodSteps" number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" value="5"/>
        </Hints>
        <Documentation>The steps in each run.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Climatology" command="SetClimatology" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" values="2 3 4"/>
        </Hints>
        <Documentation>Pool the same season, month or day over all years.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Weighting" command="SetWeighting" number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="2" text="Auto"/>
          <Entry value="0" text="Equal"/>
          <Entry value="1" text="Duration"/>
        </EnumerationDomain>
        <Documentation>How much each step counts in the average and the standard deviation. Auto goes by the time that it stands for, to which a gap adds nothing.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="DropIncomplete" command="SetDropIncomplete" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" values="1 2 3 4 5"/>
        </Hints>
        <Documentation>Leave out the periods that the data covers only in part.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeAverage" command="SetComputeAverage" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_average.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeMinimum" command="SetComputeMinimum" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_minimum.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeMaximum" command="SetComputeMaximum" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_maximum.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeStandardDeviation" command="SetComputeStandardDeviation"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_stddev, divided by n.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeSum" command="SetComputeSum"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_sum, which is never weighted.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeCount" command="SetComputeCount"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_count, the number of valid samples.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeTrend" command="SetComputeTrend" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_trend, the least-squares slope per year, or per unit of a time with no calendar.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Percentiles" command="AddPercentile" clean_command="ClearPercentiles" repeat_command="1"
        number_of_elements="0" number_of_elements_per_command="1">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>Exact percentiles, from 0 to 100. 95 adds X_p95.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="Covariances" command="AddCovariance" clean_command="ClearCovariances" repeat_command="1"
        number_of_elements="0" number_of_elements_per_command="1" panel_visibility="advanced">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>Pairs of arrays. u,v adds u_v_covariance and u_v_correlation.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Months" command="AddMonth" clean_command="ClearMonths" repeat_command="1"
        number_of_elements="0" number_of_elements_per_command="1" panel_widget="sluice_months">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>Take only the steps in these months. With none, all count.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompartmentSize" command="SetCompartmentSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Ranks that work on one step together. 0 leaves it to the cost model.</Documentation>
      </IntVectorProperty>
      @Report@
      <PropertyGroup label="Periods">
        <Property name="Period"/>
        <Property name="PeriodSteps"/>
        <Property name="Climatology"/>
        <Property name="Weighting"/>
        <Property name="DropIncomplete"/>
        <Property name="Months"/>
      </PropertyGroup>
      <PropertyGroup label="Statistics">
        <Property name="ComputeAverage"/>
        <Property name="ComputeMinimum"/>
        <Property name="ComputeMaximum"/>
        <Property name="ComputeStandardDeviation"/>
        <Property name="ComputeSum"/>
        <Property name="ComputeCount"/>
        <Property name="ComputeTrend"/>
        <Property name="Covariances"/>
      </PropertyGroup>
      <PropertyGroup label="Percentiles">
        <Property name="Percentiles"/>
      </PropertyGroup>
      <PropertyGroup label="Ranks">
        <Property name="CompartmentSize"/>
      </PropertyGroup>
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Statistics.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceAnomaly" label="Sluice Anomaly" class="vtkSluiceAnomaly">
      <Documentation short_help="Each step less its climatology.">
        Takes from each array the mean of the same month, season or day of all years, and gives X_anomaly.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type" needs="time">
          <DataType value="vtkDataObject"/>
        </SluiceInputDomain>
        <Documentation>Any data with time steps and a fixed mesh.</Documentation>
      </InputProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <IntVectorProperty name="Period" command="SetPeriod" number_of_elements="1" default_values="3">
        <EnumerationDomain name="enum">
          <Entry value="0" text="All"/>
          <Entry value="1" text="Year"/>
          <Entry value="2" text="Season"/>
          <Entry value="3" text="Month"/>
          <Entry value="4" text="Day"/>
        </EnumerationDomain>
        <Documentation>Whose mean is taken from a step. With Year it is that of the step's own year.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="BaseTimeRange" command="SetBaseTimeRange" number_of_elements="2" default_values="0 -1"
        panel_widget="sluice_times">
        <Documentation>The first and last time of the steps that make the means. In scripts 0, -1 is all.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Weighting" command="SetWeighting" number_of_elements="1" default_values="2" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="2" text="Auto"/>
          <Entry value="0" text="Equal"/>
          <Entry value="1" text="Duration"/>
        </EnumerationDomain>
        <Documentation>How much each step counts in a mean. Auto goes by the time that it stands for, to which a gap adds nothing.</Documentation>
      </IntVectorProperty>
      @Report@
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Anomaly.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceSpatialStatistics" label="Sluice Spatial Statistics" class="vtkSluiceSpatialStatistics">
      <Documentation short_help="Means over true areas and volumes.">
        Averages over space at each step. Over all axes it gives a table with a row for each step, and over
        some a grid, such as a zonal mean or a profile. Invalid values are skipped.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkDataSet"/>
          <DataType value="vtkCompositeDataSet"/>
        </SluiceInputDomain>
        <Documentation>Any mesh; for only some axes, a grid.</Documentation>
      </InputProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <IntVectorProperty name="Axes" command="SetAxes" number_of_elements="3" default_values="1 1 1" panel_widget="sluice_axes">
        <Documentation>The axes along which to average.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompartmentSize" command="SetCompartmentSize" number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Behind other filters: ranks that work on one step together. 0 leaves it to the cost model.</Documentation>
      </IntVectorProperty>
      @Report@
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Spatial.svg"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>

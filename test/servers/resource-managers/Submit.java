import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Submit TAG: submits an application over RPC, for a ResourceManager that takes none over REST. */
public class Submit {
  public static void main(String[] args) throws Exception {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(new YarnConfiguration());
      client.start();
      ApplicationSubmissionContext app = client.createApplication().getApplicationSubmissionContext();
      app.setApplicationTags(Set.of(args[0]));
      app.setResource(Resource.newInstance(128, 1));
      app.setAMContainerSpec(
          ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of("true"), null, null, null));
      client.submitApplication(app);
    }
  }
}

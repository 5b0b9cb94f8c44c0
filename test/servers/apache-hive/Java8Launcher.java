import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.mapred.LocalClientProtocolProvider;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.security.Credentials;
import org.apache.hive.service.cli.CLIService;
import org.apache.hive.service.cli.thrift.ThriftBinaryCLIService;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.server.HiveServer2;

/** As Launcher, for HiveServer2 2.3 and 3.1, and for the binary transport only. */
public final class Java8Launcher {
  public static void main(String[] listeners) {
    try {
      OneJobAtATime.register();
      HiveConf conf = new HiveConf();
      Directory.start(conf);
      TxnDbUtil.prepDb(conf);
      HiveServer2 server = new HiveServer2();
      server.init(conf);
      bindToLoopback(field(HiveServer2.class, "thriftCLIService").get(server));
      server.start();
      CLIService service = (CLIService) field(HiveServer2.class, "cliService").get(server);
      for (String settings : listeners) listen(service, settings);
      // Standard input ends with the test's process, however that ends.
      while (System.in.read() != -1) continue;
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    System.exit(1);
  }

  private static void listen(CLIService service, String settings) throws Exception {
    HiveConf conf = new HiveConf();
    Configuration own = new Configuration(false);
    own.addResource(settings);
    own.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    ThriftCLIService listener = new ThriftBinaryCLIService(service, () -> {});
    listener.init(conf);
    bindToLoopback(listener);
    listener.start();
  }

  /** Hive 3.1 ignores its setting for this, and would listen on every interface. */
  private static void bindToLoopback(Object listener) throws Exception {
    field(ThriftCLIService.class, "hiveHost").set(listener, "127.0.0.1");
  }

  private static Field field(Class<?> owner, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Hive's mappers keep their state in static fields, so two jobs in one JVM spoil each other. */
  public static final class OneJobAtATime extends LocalClientProtocolProvider {
    private static JobStatus last;

    /** The working folder is first on the class path. */
    static void register() throws IOException {
      Path services = Files.createDirectories(Paths.get("META-INF/services"));
      Files.write(services.resolve(ClientProtocolProvider.class.getName()), OneJobAtATime.class.getName().getBytes());
    }

    @Override
    public ClientProtocol create(Configuration conf) throws IOException {
      if (super.create(conf) == null) return null;
      return new LocalJobRunner(conf) {
        @Override
        public JobStatus submitJob(JobID id, String folder, Credentials credentials) throws IOException {
          synchronized (OneJobAtATime.class) {
            while (last != null && !last.isJobComplete()) LockSupport.parkNanos(10_000_000);
            return last = super.submitJob(id, folder, credentials);
          }
        }
      };
    }
  }
}

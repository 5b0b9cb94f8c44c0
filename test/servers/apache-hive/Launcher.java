import java.io.OutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.cli.CLIService;
import org.apache.hive.service.cli.thrift.ThriftBinaryCLIService;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.cli.thrift.ThriftHttpCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.eclipse.jetty.server.ServerConnector;

/**
 * Starts HiveServer2 4 with an LDAP directory. Each argument names a file of settings for one more
 * of Hive's own listeners, so that a single start serves every transport and kind of login.
 */
public final class Launcher {
  public static void main(String[] listeners) {
    try {
      HiveConf conf = new HiveConf();
      Directory.start(conf);
      createMetastore(conf);
      HiveServer2 server = new HiveServer2();
      server.init(conf);
      server.start();
      for (String settings : listeners) listen(server.getCliService(), settings);
      // Standard input ends with the test's process, however that ends.
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    System.exit(1);
  }

  private static void createMetastore(HiveConf conf) throws Exception {
    byte[] script = Launcher.class.getResourceAsStream("/hive-schema-4.0.0.derby.sql").readAllBytes();
    try (Connection database = DriverManager.getConnection(conf.get("javax.jdo.option.ConnectionURL"))) {
      for (String sql : new String(script).replaceAll("--.*", "").split(";")) {
        if (!sql.isBlank()) database.createStatement().execute(sql);
      }
    }
  }

  private static void listen(CLIService service, String settings) {
    LoopbackHttp http = new LoopbackHttp(service);
    HiveConf conf = http.conf;
    Configuration own = new Configuration(false);
    own.addResource(settings);
    own.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    boolean isHttp = "http".equals(conf.get("hive.server2.transport.mode"));
    ThriftCLIService listener = isHttp ? http : new ThriftBinaryCLIService(service);
    listener.init(conf);
    listener.start();
  }

  /**
   * Hive's HTTP listener ignores the bind host. It reads its path between making its connector and
   * opening it, which is the one chance to give it a host.
   */
  private static final class LoopbackHttp extends ThriftHttpCLIService {
    final HiveConf conf =
        new HiveConf() {
          @Override
          public String getVar(ConfVars name) {
            if (name == ConfVars.HIVE_SERVER2_THRIFT_HTTP_PATH && server != null) {
              ((ServerConnector) server.getConnectors()[0]).setHost("127.0.0.1");
            }
            return super.getVar(name);
          }
        };

    LoopbackHttp(CLIService service) {
      super(service);
    }
  }
}

import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import java.net.InetAddress;
import java.net.URI;
import org.apache.hadoop.hive.conf.HiveConf;

/** The LDAP directory that HiveServer2 checks passwords against. */
final class Directory {
  static void start(HiveConf conf) throws Exception {
    String base = conf.get("hive.server2.authentication.ldap.baseDN");
    int port = URI.create(conf.get("hive.server2.authentication.ldap.url")).getPort();
    InMemoryDirectoryServerConfig config = new InMemoryDirectoryServerConfig(base);
    config.setListenerConfigs(
        InMemoryListenerConfig.createLDAPConfig("ldap", InetAddress.getLoopbackAddress(), port, null));
    config.addAdditionalBindCredentials("uid=secured," + base, "open-sesame");
    new InMemoryDirectoryServer(config).startListening();
  }
}

// Started through a loader, Node.js takes the loader for its own program, and could not fork.
process.execPath = process.argv[0] = `${__dirname}/start-node`;
// start-node gives each child these two arguments anew.
if (process.execArgv[1]?.endsWith('/exec-path.cjs')) process.execArgv.splice(0, 2);

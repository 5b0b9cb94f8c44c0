export { type Application, detailsOf, foremost, hasEnded, hasSucceeded } from './application.ts';
export { localCommand, loginVariables, type YarnCommand } from './command.ts';
export { killAndConfirm, killByCommand } from './kill.ts';
export { type Moment, presentMoment, remembersSince } from './memory.ts';
export { RefusedError, ResourceManager } from './resource-manager.ts';
export { firstListening, knock, rpcAddresses } from './rpc-address.ts';
export { killIfWaiting, killTagged, newTag } from './tags.ts';
export { testYarn } from './test-connection.ts';

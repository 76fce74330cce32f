import{aS as o}from"./index-0zcZqv3P.js";const t=o(null);export{t as s};

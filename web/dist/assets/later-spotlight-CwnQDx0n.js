import{aS as o}from"./index-qDnckV8v.js";const t=o(null);export{t as s};

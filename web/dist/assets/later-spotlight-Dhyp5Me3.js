import{bb as o}from"./index-CSPjcLkE.js";const t=o(null);export{t as s};
